from pathlib import Path

import ruledsl

DELIVERY = Path(__file__).parent.parent / "examples" / "delivery.rules"


def test_the_intent_file_has_no_warnings():
    assert ruledsl.check(DELIVERY) == []


def test_every_intent_rule_is_tested_and_passes():
    report = ruledsl.run_tests(DELIVERY)
    assert report.outcomes
    assert (report.failures, report.untested) == ([], [])
