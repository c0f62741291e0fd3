import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator

from ruledsl.induce.estimator import RuleClassifier

TEXTS = ["何ですか", "消したい", "いいですね"] * 4


@pytest.fixture(scope="module")
def frame(helpdesk):
    return pd.read_csv(helpdesk)


def test_cross_validation_of_a_pipeline(frame):
    pipeline = make_pipeline(
        FunctionTransformer(lambda rows: rows["text"]), RuleClassifier("paper")
    )
    assert cross_val_score(pipeline, frame, frame["label"], cv=3).min() > 0.55


def test_grid_search(frame):
    search = GridSearchCV(RuleClassifier("c45"), {"max_rules": [2, 30]}, cv=2, error_score="raise")
    assert search.fit(frame["text"], frame["label"]).best_params_ == {"max_rules": 30}


def test_clone_and_pickle():
    model = RuleClassifier("paper", max_rules=5).fit(TEXTS, list("abc") * 4)
    assert model.predict(TEXTS[:3]).tolist() == list("abc")
    assert pickle.loads(pickle.dumps(model)).predict(TEXTS[:3]).tolist() == list("abc")
    assert clone(model).get_params() == model.get_params()
    with pytest.raises(NotFittedError):
        clone(model).predict(TEXTS)


@pytest.mark.parametrize(
    "labels", [[10, 2, -1], [True, False, True], [1.0, 2.0, 3.0], ["", " a", "a"]]
)
def test_labels_come_back_as_they_were_given(labels):
    predicted = RuleClassifier("paper").fit(TEXTS, labels * 4).predict(TEXTS[:3])
    assert predicted.tolist() == labels
    assert predicted.dtype == np.array(labels).dtype


@pytest.mark.parametrize(
    "shape",
    [
        np.array,
        lambda texts: np.array(texts)[:, None],
        lambda texts: pd.Series(texts, index=range(50, 50 - len(texts), -1)),
        lambda texts: pd.DataFrame({"anything": texts}),
        lambda texts: pd.DataFrame({"id": 1, "発話": texts}),
        lambda texts: [{"text": text} for text in texts],
    ],
)
def test_forms_of_input(shape):
    labels = [1, 2, 3] * 4
    assert RuleClassifier("paper").fit(shape(TEXTS), labels).score(shape(TEXTS), labels) == 1


def test_interleaved_dialogues_keep_their_rows_and_give_context():
    topics = ["犬", "猫"] * 10
    frame = pd.DataFrame({"text": topics + ["はい"] * 20, "dialogue": [*range(20)] * 2})
    labels = ["start"] * 20 + topics
    assert RuleClassifier().fit(frame, labels).predict(frame).tolist() == labels


def test_only_maxent_has_probabilities():
    assert not hasattr(RuleClassifier("list"), "predict_proba")
    model = RuleClassifier("maxent").fit(TEXTS, [30, 4, 100] * 4)
    probabilities = model.predict_proba(TEXTS[:3])
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert model.classes_[probabilities.argmax(axis=1)].tolist() == [30, 4, 100]
    assert model.fit(TEXTS, [7] * 12).predict_proba(["はい"]).tolist() == [[1]]


@pytest.mark.parametrize(
    ("texts", "labels"), [(TEXTS, [1, 2]), ("ab", [1, 2]), (["a", "b"], [0.5, 0.25])]
)
def test_bad_input(texts, labels):
    with pytest.raises(ValueError):
        RuleClassifier().fit(texts, labels)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_s_own_checks():
    check_estimator(RuleClassifier())
    assert get_tags(RuleClassifier()).input_tags.string


@pytest.mark.parametrize(
    "parameters",
    [{"method": "c4.5"}, {"method": 1}, {"max_rules": 0}, {"max_rules": "2"}, {"examples": "no"}],
)
def test_a_bad_parameter_is_a_value_error(parameters):
    with pytest.raises(ValueError):
        RuleClassifier(**parameters).fit(TEXTS, list("abc") * 4)


@pytest.mark.parametrize("texts", [None, [None], ["はい", None]])
def test_none_is_no_text(texts):
    with pytest.raises(ValueError, match="None"):
        RuleClassifier("paper").fit(TEXTS, list("abc") * 4).predict(texts)
