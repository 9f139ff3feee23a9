#include "src/imager/methods/methods.h"

extern const method method_das, method_capon, method_functional, method_music, method_orthogonal,
    method_clean_sc, method_damas, method_cmf;

static const method *const methods[] = {
    [BC_METHOD_DAS] = &method_das,
    [BC_METHOD_CAPON] = &method_capon,
    [BC_METHOD_FUNCTIONAL] = &method_functional,
    [BC_METHOD_MUSIC] = &method_music,
    [BC_METHOD_ORTHOGONAL] = &method_orthogonal,
    [BC_METHOD_CLEAN_SC] = &method_clean_sc,
    [BC_METHOD_DAMAS] = &method_damas,
    [BC_METHOD_CMF] = &method_cmf,
};

const method *methods_find(bc_method index)
{
    return (size_t)index < sizeof methods / sizeof(method *) ? methods[index] : NULL;
}

const bc_method_facts *bc_method_describe(bc_method index)
{
    const method *found = methods_find(index);
    return found ? &found->facts : NULL;
}
