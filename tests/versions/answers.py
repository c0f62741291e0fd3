"""What a stored file answers. Run with the release that wrote a folder's files, to record them:

python tests/versions/answers.py tests/versions/1

A folder's files and answers never change after that.
"""

import json
import sys
from pathlib import Path

import ruledsl


def answers(path):
    lines = path.with_name("dialogue.tsv").read_text("utf-8").splitlines()
    results = ruledsl.load(path).classify_dialogue([tuple(line.split("\t")) for line in lines])
    return [
        {
            "label": result.label,
            "rule": result.rule and result.rule.removeprefix(str(path)),
            "matches": [[each.class_name, each.start, each.end] for each in result.matches],
            "probabilities": {
                label: round(share, 6) for label, share in (result.probabilities or {}).items()
            },
        }
        for result in results
    ]


if __name__ == "__main__":
    for path in Path(sys.argv[1]).glob("*.rules"):
        if not path.read_text("utf-8").startswith("; Used by"):
            rows = [json.dumps(row, ensure_ascii=False) + "\n" for row in answers(path)]
            path.with_suffix(".jsonl").write_text("".join(rows), "utf-8")
