"""A measure's properties in words, for `similis explain` and the reference page."""

import math

from similis._core import Description


def _spell_range(low: float, high: float) -> str:
    start = f"[{low:.5g}" if math.isfinite(low) else "(−∞"
    end = f"{high:.5g}]" if math.isfinite(high) else "∞)"
    return f"{start}, {end}".replace("-", "−")


def spell_properties(measure: Description) -> dict[str, str]:
    return {
        "range": _spell_range(*measure.range),
        "direction": f"{measure.direction} is closer",
        "symmetric": "yes" if measure.symmetric else "no",
        "metric": "yes" if measure.metric else "no",
        "ignores": ", ".join(measure.invariances) or "nothing",
    }
