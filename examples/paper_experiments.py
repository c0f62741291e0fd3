"""The experiments of Kumamoto and Ito (1999, section 5), on any labelled utterances.

python examples/paper_experiments.py [DATA]
"""

import sys
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table
from sklearn.metrics import zero_one_loss
from sklearn.model_selection import KFold, cross_val_score, train_test_split

import ruledsl
from ruledsl.core.diagnostics import RuledslError
from ruledsl.corpus.datasets import as_dataset, read_dataset
from ruledsl.evaluation.label_scores import chance_accuracy
from ruledsl.evaluation.occupancy import occupancy
from ruledsl.induce.estimator import RuleClassifier
from ruledsl.induce.methods.paper import learner as paper
from ruledsl.induce.task import Task

HELPDESK = Path(__file__).with_name("helpdesk.csv")
TRAINING_SHARE = 298 / 475
FOLDS = 5
SEED = 0
LEARNERS = {
    "paper": RuleClassifier("paper", examples=False),
    "c45": RuleClassifier("c45", examples=False),
    "paper --unigrams": RuleClassifier("paper", unigrams=True, examples=False),
}

console = Console(markup=False, highlight=False, emoji=False)


def show(title, columns, rows):
    headings = (Column(name, justify="right") for name in columns[1:])
    table = Table(columns[0], *headings, box=None)
    for row in rows:
        table.add_row(*map(str, row))
    console.print(f"\n{title}", style="bold")
    console.print(table)


def table_5(train, test, train_labels, test_labels):
    def learned(name):
        return LEARNERS[name].fit(train, train_labels).learned_.rules

    turns = as_dataset(test).turns
    files = {"paper": learned("paper"), "Fig. 2": ruledsl.load("fig2"), "c45": learned("c45")}
    rows = []
    for name, rules in files.items():
        predicted = [result.label for result in rules.classify_many(turns)]
        rows.append((name, f"{zero_one_loss(test_labels, predicted):.3f}", len(rules.names)))
    title = f"Table 5: {len(train)} to train, {len(test)} to test"
    show(title, ("method", "error rate", "rules"), rows)


def table_6(train, labels):
    dataset = as_dataset({**row, "label": label} for row, label in zip(train, labels, strict=True))
    frequencies = [rule.frequency for rule in paper.draft(Task(dataset))]
    rows = [
        (name, f"{rule_share:.2f} ({rules})", f"{example_share:.2f} ({examples})")
        for name, rules, rule_share, examples, example_share in occupancy(frequencies, len(labels))
        if rules
    ]
    rows.append(("all", f"1.00 ({len(frequencies)})", f"1.00 ({sum(frequencies)})"))
    columns = ("frequency", "rule occupancy", "rule application")
    show("Table 6: the paper's rules before step 8", columns, rows)


def tables_7_and_8(utterances, labels):
    folds = list(KFold(FOLDS, shuffle=True, random_state=SEED).split(utterances))
    for number, splits in ((7, folds), (8, [(test, train) for train, test in folds])):
        rows = []
        for name, learner in LEARNERS.items():
            scores = cross_val_score(learner, utterances, labels, cv=splits, error_score="raise")
            rows.append((name, f"{1 - scores.mean():.3f}"))
        title = f"Table {number} and the ablation: {FOLDS} folds, {len(splits[0][0])} to train"
        show(title, ("method", "mean error rate"), rows)


def main(path=HELPDESK):
    dataset = read_dataset(path, need="label")
    labelled = [pair for pair in zip(dataset.turns, dataset.labels, strict=True) if pair[1]]
    if len(labelled) < FOLDS:
        sys.exit(f"{path}: {FOLDS} folds need at least {FOLDS} labelled utterances")
    utterances = [
        {"text": turn.text} if turn.features is None else {"features": list(turn.features)}
        for turn, _ in labelled
    ]
    labels = [label for _, label in labelled]

    console.print(f"{Path(path).name}: {len(labels)} utterances of {len(set(labels))} types")
    if path == HELPDESK:
        console.print("They were written by a model, and are model-labelled.")
    console.print("This is not the paper's corpus: the figures cannot be compared with its own.")
    console.print(f"Chance accuracy (the sum of squared shares): {chance_accuracy(labels):.3f}")
    split = train_test_split(utterances, labels, train_size=TRAINING_SHARE, random_state=SEED)
    table_5(*split)
    table_6(split[0], split[2])
    tables_7_and_8(utterances, labels)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:2])
    except (RuledslError, OSError) as error:
        sys.exit(str(error))
