/* The code of every notice. Scripts depend on them, and docs/notices.md explains each. */
#ifndef BEAMCAM_NOTICE_CODES_H
#define BEAMCAM_NOTICE_CODES_H

/* The input. */
#define NOTICE_DAMAGED_FILE "damaged-file"
#define NOTICE_UNEQUAL_FILES "unequal-files"
#define NOTICE_FILE_ORDER "file-order"
#define NOTICE_SOUND_SERVER "sound-server"
#define NOTICE_OTHER_RATE "other-rate"
#define NOTICE_DROPPED_SOUND "dropped-sound"
#define NOTICE_INPUT_FAILED "input-failed"
#define NOTICE_INPUT_STALLED "input-stalled"
#define NOTICE_SMALL_BUFFER "small-buffer"
#define NOTICE_CHANNEL_ORDER "channel-order"
#define NOTICE_LESS_PRECISION "less-precision"
#define NOTICE_UNSURE_CONVENTION "unsure-convention"
#define NOTICE_UNUSED_FLOW "unused-flow"

/* The settings. */
#define NOTICE_UNUSED_OPTION "unused-option"
#define NOTICE_CHANGE_UNDONE "change-undone"

/* The array and its calibration. */
#define NOTICE_ARRAY_UNIT "array-unit"
#define NOTICE_UNUSED_UNIT "unused-unit"
#define NOTICE_LISTED_CHANNELS "listed-channels"
#define NOTICE_CALIBRATION_GAIN "calibration-gain"
#define NOTICE_APPLIED_TWICE "applied-twice"
#define NOTICE_ODD_GAIN "odd-gain"
#define NOTICE_LINE_ARRAY "line-array"
#define NOTICE_FLAT_ARRAY "flat-array"
#define NOTICE_FAR_FROM_ORIGIN "far-from-origin"
#define NOTICE_AMBIGUOUS_TABLE "ambiguous-table"

/* The channels. */
#define NOTICE_DEAD_CHANNELS "dead-channels"
#define NOTICE_NOISY_CHANNELS "noisy-channels"
#define NOTICE_TWO_GROUPS "two-groups"
#define NOTICE_CLIPPED_CHANNELS "clipped-channels"
#define NOTICE_NOT_FINITE "not-finite"
#define NOTICE_COPIED_CHANNELS "copied-channels"
#define NOTICE_PICKUP "pickup"
#define NOTICE_SHIFTED_CHANNELS "shifted-channels"

/* The sound and the band. */
#define NOTICE_NO_SIGNAL "no-signal"
#define NOTICE_NO_SOURCE "no-source"
#define NOTICE_NOTHING_NEW "nothing-new"
#define NOTICE_OTHER_BASELINE "other-baseline"
#define NOTICE_BASELINE_SCATTER "baseline-scatter"
#define NOTICE_TONE_OUTSIDE_BAND "tone-outside-band"
#define NOTICE_BAND_CUT "band-cut"
#define NOTICE_ALIASING "aliasing"
#define NOTICE_LOW_RESOLUTION "low-resolution"
#define NOTICE_SHORT_BLOCK "short-block"
#define NOTICE_FEW_BINS "few-bins"
#define NOTICE_OTHER_FREQUENCIES "other-frequencies"
#define NOTICE_UNUSED_SOUND "unused-sound"
#define NOTICE_FEW_FRAMES "few-frames"

/* The focus. */
#define NOTICE_FOCUS_TOUCHES_ARRAY "focus-touches-array"
#define NOTICE_SOURCE_OUTSIDE_VIEW "source-outside-view"
#define NOTICE_REGION_CUT "region-cut"
#define NOTICE_EXTENDED_SOURCE "extended-source"
#define NOTICE_ODD_TRAVEL_TIMES "odd-travel-times"
#define NOTICE_BIASED_DEPTH "biased-depth"
#define NOTICE_DISTANT_POINTS "distant-points"
#define NOTICE_SKEWED_CORNERS "skewed-corners"
#define NOTICE_ODD_HUMIDITY "odd-humidity"
#define NOTICE_OUTLINE_UNSEEN "outline-unseen"
#define NOTICE_DISTANCE_UNSURE "distance-unsure"
#define NOTICE_OUT_OF_FOCUS "out-of-focus"

/* The method and the back end. */
#define NOTICE_NO_DIAGONAL "no-diagonal"
#define NOTICE_FEW_BLOCKS "few-blocks"
#define NOTICE_MORE_SOURCES "more-sources"
#define NOTICE_SOURCE_CANCELLED "source-cancelled"
#define NOTICE_DOMINANT_CHANNEL "dominant-channel"
#define NOTICE_EMPTY_BINS "empty-bins"
#define NOTICE_SIDE_LOBES "side-lobes"
#define NOTICE_COARSER_GRID "coarser-grid"
#define NOTICE_SPARSE_GRID "sparse-grid"
#define NOTICE_OVERFIT "overfit"
#define NOTICE_UNFINISHED_FIT "unfinished-fit"
#define NOTICE_GPU_UNUSED "gpu-unused"
#define NOTICE_NO_HALF_PRECISION "no-half-precision"

/* Talkers. */
#define NOTICE_UPRIGHT_ARRAY "upright-array"
#define NOTICE_TOO_FEW_MICROPHONES "too-few-microphones"
#define NOTICE_WIDE_ARRAY "wide-array"
#define NOTICE_NO_DIRECTION "no-direction"
#define NOTICE_STREAM_DROPPED "stream-dropped"
#define NOTICE_OLDER_VOICES "older-voices"

/* Pictures, and what the window saves. */
#define NOTICE_BACKGROUND_ENDED "background-ended"
#define NOTICE_CAMERA_FAILED "camera-failed"
#define NOTICE_CAMERA_STALLED "camera-stalled"
#define NOTICE_CAMERA_NOT_IN_STEP "camera-not-in-step"
#define NOTICE_VIDEO_MISSING "video-missing"
#define NOTICE_FOLDER_FULL "folder-full"
#define NOTICE_NOT_SAVED "not-saved"
#define NOTICE_OLD_ENCODER "old-encoder"

/* What `check` could not judge. */
#define NOTICE_NOT_JUDGED "not-judged"
#define NOTICE_NO_AIM "no-aim"

#endif
