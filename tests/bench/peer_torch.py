"""PyTorch with cuBLAS on the spiral32 workload's steer stage. Prints {variant: milliseconds}."""

import json
import math
import statistics
from collections.abc import Callable

import torch

WIDTH, HEIGHT, N_MICS = 640, 480, 32
BIN_HZ, FIRST_BIN, N_BINS = 48000 / 1024, 43, 128
CHUNK = 16  # bins in one batched product


def find_paths() -> tuple[torch.Tensor, torch.Tensor]:
    """The amplitudes of level steering, and the phases at bin 1; both [points][microphones]."""
    m = torch.arange(N_MICS)
    radius, angle = 0.15 * ((m + 0.5) / N_MICS).sqrt(), 2.39996 * m
    mics = torch.stack([radius * angle.cos(), radius * angle.sin(), 0 * radius], 1)
    pitch = 2 * math.tan(math.pi / 6) / (WIDTH - 1)
    xy = torch.cartesian_prod(torch.arange(HEIGHT), torch.arange(WIDTH)).flip(1)
    xy = (xy - torch.tensor([WIDTH - 1, HEIGHT - 1]) / 2) * pitch
    points = torch.nn.functional.pad(xy, (0, 1), value=1.0)
    to_origin = points.norm(dim=1, keepdim=True)
    to_mics = (points[:, None] - mics).norm(dim=2)
    transfer = to_origin / to_mics
    amplitude = transfer / transfer.square().sum(1, keepdim=True)
    return amplitude, (to_origin - to_mics) * (2 * math.pi * BIN_HZ / 343)


def median_ms(work: Callable[[], torch.Tensor]) -> float:
    times = []
    for _ in range(12):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        work()
        end.record()
        end.synchronize()
        times.append(float(start.elapsed_time(end)))
    return statistics.median(times[2:])


def main() -> None:
    torch.set_default_device("cuda")
    amplitude, phase = find_paths()
    spectra = torch.randn(N_BINS, N_MICS, 64, dtype=torch.complex64) / 8
    csm = spectra @ spectra.mH * (1 - torch.eye(N_MICS))
    # w^H C w is v^T S v, with v = (Re w, Im w).
    real_form = torch.cat(
        [torch.cat([csm.real, -csm.imag], 2), torch.cat([csm.imag, csm.real], 2)], 1
    )

    def make_vectors(first: int) -> torch.Tensor:
        angle = phase * (FIRST_BIN + first + torch.arange(CHUNK))[:, None, None]
        return torch.cat([amplitude * angle.cos(), amplitude * angle.sin()], 2)

    def steer(vectors: Callable[[int], torch.Tensor], matrices: torch.Tensor) -> torch.Tensor:
        power = torch.zeros(WIDTH * HEIGHT)
        for first in range(0, N_BINS, CHUNK):
            v = vectors(first)
            power += (v @ matrices[first : first + CHUNK]).mul_(v).sum((0, 2), dtype=torch.float32)
        return power.clamp_(min=0)

    times = {"float": median_ms(lambda: steer(make_vectors, real_form))}
    stored = {first: make_vectors(first) for first in range(0, N_BINS, CHUNK)}
    times["float, 10 GB of stored vectors"] = median_ms(
        lambda: steer(stored.__getitem__, real_form)
    )
    torch.backends.cuda.matmul.allow_tf32 = True
    times["TF32, 10 GB of stored vectors"] = median_ms(lambda: steer(stored.__getitem__, real_form))
    stored = {first: v.half() for first, v in stored.items()}
    half_form = real_form.half()
    times["half, 5 GB of stored vectors"] = median_ms(lambda: steer(stored.__getitem__, half_form))
    print(json.dumps(times))


if __name__ == "__main__":
    main()
