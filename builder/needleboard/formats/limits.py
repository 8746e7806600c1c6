"""Hard limits on input, well above real use."""

MIB = 1 << 20

YAML_BYTES = 16 * MIB
# A YAML file's values and text are counted with every alias expanded.
YAML_VALUES = 250_000
YAML_TEXT = 32 * MIB
NESTING = 32
# GitHub refuses larger files.
DATA_FILE_BYTES = 100 * MIB
LINE_BYTES = 16 * MIB
LINE_VALUES = 100_000
PATCH_BYTES = 5 * MIB
LOG_BYTES = MIB
# All of a bundle's logs, since the site holds a copy of each.
BUNDLE_LOG_BYTES = 20 * MIB
BUNDLE_BYTES = 300 * MIB
BUNDLE_FILES = 100_000
# Each recipient takes about 100 bytes.
AGE_HEADER_BYTES = 1 << 16
FINDINGS_PER_ROW = 10_000
# These two cap what one entry adds to a build's time. A missing row counts as a run.
BUNDLE_RUNS = 200_000
BUNDLE_FINDINGS = 1_000_000
# A patch's size counts towards this for each row after the first that names it.
REPEATED_PATCH_BYTES = 50 * MIB
# A mean over more trials has enough digits to encode many held cases' outcomes.
HELD_TRIALS = 10
# No total that is published, or can be worked out, may cover fewer held cases with bugs than this.
MIN_HELD = 5
# The cap on a run's findings in tracks that `init` and `mine` write. Only 14 of the 600 runs of Martian's 12
# tools have more.
NEW_TRACK_FINDINGS = 10
BUGS_PER_CASE = 200
PROBLEMS_PER_FILE = 200
