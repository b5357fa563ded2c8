"""What the name of a column or a vector says about its values."""

import enum
import re

_SAMPLE = (
    "(sample|subject|participant|stimulus|stimuli|stim|condition|cond|trial|event|image|img|item|"
    "row|observation|sentence)s?"
)
_GROUP = "(run|session|fold|block|group|class|category|target|repeat|repetition|chunk|split)s?"
_FEATURE = "(channel|ch|feature|unit|neuron|voxel|column|col|layer|electrode|roi)s?"
_KEY = "(id|index|idx|name|label|number|num|no|nr)s?"

# What a column can say of rows that are repeats or steps in time, and its usual headings.
ROLES = {
    "stimulus": rf"(stimulus|stimuli|stim|condition|cond|image|img|item|sentence)s?( ?{_KEY})?"
    "|trial type",
    "trial": rf"(trial|episode|epoch|trajectory)s?( ?{_KEY})?",
    "step": rf"(step|frame|time( ?(step|point|bin|stamp))?)s?( ?{_KEY}| \(?m?s\)?)?|t",
}
_ANY_ROLE = re.compile("|".join(f"(?P<{role}>{pattern})" for role, pattern in ROLES.items()))


class Heading(enum.Enum):
    """Each value is the pattern of such a heading, in lower case and with spaces between words."""

    SAMPLES = rf"{_SAMPLE}( ?{_KEY})?|(.* )?ids?|unnamed 0|#"  # stimulus, image_id
    KEYS = r"(index|idx|name|label)s?|indices"  # names the samples, unless it holds fractions
    GROUPS = rf"{_GROUP}( ?{_KEY})?"  # run, session_no
    DOUBTFUL = rf"(.* )?{_KEY}"  # cell_number may be a label, and selectivity_index is data
    OTHER = ".*"

    @property
    def names_samples(self) -> bool:
        return self in (Heading.SAMPLES, Heading.KEYS)


_ANY = re.compile("|".join(f"(?P<{kind.name}>{kind.value})" for kind in Heading), re.DOTALL)
_BETWEEN_WORDS = re.compile(r"[\s_.:-]+|(?<=[a-z])(?=[A-Z])")


def plain(heading: str) -> str:
    """stimulusID, Stimulus_id and "stimulus id" are one heading."""
    return _BETWEEN_WORDS.sub(" ", heading).strip().lower()


def kind_of(heading: str) -> Heading:
    match = _ANY.fullmatch(plain(heading))
    return Heading[match.lastgroup or "OTHER"] if match else Heading.OTHER


def role_of(heading: str) -> str | None:
    match = _ANY_ROLE.fullmatch(plain(heading))
    return match.lastgroup if match else None


def names_recordings(heading: str) -> bool:
    """As run does: time does not go on from one of its values to the next."""
    return (
        re.fullmatch(f"(run|session|subject|participant)s?( ?{_KEY})?", plain(heading)) is not None
    )


def names_features(heading: str) -> bool:
    """As channel_ids does, which beside a square array would pass for the samples' labels."""
    return re.fullmatch(f"{_FEATURE}( .*)?", plain(heading)) is not None
