"""A result in the shape of Rasa's `POST /model/parse`."""

from typing import Any

from ruledsl.runtime.result import Result
from ruledsl.runtime.slots import Slot

FALLBACK_INTENT = "nlu_fallback"  # Rasa's own name for "no intent"
RANKING_LENGTH = 10  # as in Rasa


def parse_result(text: str, result: Result) -> dict[str, Any]:
    shares = {result.label or FALLBACK_INTENT: 0.0 if result.label is None else 1.0}
    if result.label is not None:
        shares = result.probabilities or shares
    likeliest = sorted(shares.items(), key=lambda share: -share[1])[:RANKING_LENGTH]
    ranking = [{"name": name, "confidence": confidence} for name, confidence in likeliest]
    entities = list(map(_entity, result.slots))
    return {"text": text, "intent": ranking[0], "entities": entities, "intent_ranking": ranking}


def _entity(slot: Slot) -> dict[str, Any]:
    """Rasa specifies a string as the value, so the slot's own is given beside it."""
    return {
        "entity": slot.name,
        "start": slot.start,
        "end": slot.end,
        "value": slot.text if slot.value is None else str(slot.value),
        "confidence": 1.0,
        "extractor": "ruledsl",
        "additional_info": {"text": slot.text, "value": slot.value},
    }
