import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from neurocardiac.config.models import Forest, Logistic, Recommended
from neurocardiac.models import build_decoder, ridge
from neurocardiac.models.interface import Context
from neurocardiac.models.portable import Portable
from neurocardiac.models.recommended import FusedRidge

MODELS = {
    "forest": Forest(kind="forest", trees=20, top_features=6),
    "plain forest": Forest(kind="forest", trees=20, top_features=6, backend="scikit-learn"),
    "logistic": Logistic(kind="logistic"),
    "recommended": Recommended(kind="recommended"),
}
each_model = pytest.mark.parametrize("settings", MODELS.values(), ids=MODELS)


def data(n_classes=3, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(n_classes, size=300)
    X = rng.standard_normal((300, 10)).astype(np.float32)
    X[:, [1, 8]] += 1.5 * y[:, None]
    return X, y


def classifier(settings, n_classes=3):
    groups = ("bandpower",) * 8 + ("hrv",) * 2
    return build_decoder(
        settings, Context(7, n_classes, tuple("abcdefghij"), groups, (8, 9))
    ).classifier


def test_the_forest_is_the_papers_pipeline():
    (X, y), (new, _) = data(), data(seed=1)
    paper = make_pipeline(
        StandardScaler(), SelectKBest(k=6), RandomForestClassifier(20, random_state=7)
    )
    ours = classifier(MODELS["plain forest"]).fit(X, y)
    np.testing.assert_array_equal(ours.predict_proba(new), paper.fit(X, y).predict_proba(new))


@each_model
def test_without_hrv_the_answer_is_that_of_a_model_that_never_had_it(settings):
    (X, y), (new, _) = data(), data(seed=1)
    new[:, 8:] = np.nan
    alone = build_decoder(settings, Context(7, 3, tuple("abcdefgh"), ("bandpower",) * 8)).classifier
    expected = alone.fit(X[:, :8], y).predict_proba(new[:, :8])
    np.testing.assert_allclose(
        classifier(settings).fit(X, y).predict_proba(new), expected, atol=1e-6
    )


@each_model
def test_features_as_small_as_squared_volts_work(settings):
    X, y = data()
    assert cross_val_score(clone(classifier(settings)), X * 1e-11, y, cv=3).mean() > 0.7


@each_model
@pytest.mark.parametrize("n_classes", [2, 3])
def test_plain_arrays_predict_as_the_fitted_model_does(settings, n_classes):
    X, y = data(n_classes)
    X[::7, 8:] = np.nan
    model = classifier(settings, n_classes).fit(X, y)
    portable = Portable.from_arrays(model.portable(n_classes).to_arrays())
    both = np.vstack([X, data(seed=1)[0]])
    np.testing.assert_allclose(portable.predict_proba(both), model.predict_proba(both), atol=1e-5)


@each_model
def test_importances_and_shap_point_at_the_informative_features(settings):
    X, y = data()
    model = classifier(settings).fit(X, y)
    pushes = model.shap_values(X[:60])
    assert set(model.importances().argsort()[-2:]) == {1, 8}
    assert set(np.abs(pushes).mean(axis=0).argsort()[-2:]) == {1, 8}
    if isinstance(settings, Forest):
        assert np.ptp(model.predict_proba(X[:60])[:, -1] - pushes.sum(axis=1)) < 1e-4


def test_the_ridge_solves_scikit_learns_problem(monkeypatch):
    monkeypatch.setattr(ridge, "PENALTIES", np.array([0.3]))
    X, y = data(2)
    (part,) = FusedRidge().fit(X, y, groups=np.arange(300) // 30).parts_
    expected = Ridge(alpha=0.3 * 300).fit(StandardScaler().fit_transform(X.astype(float)), y).coef_
    ours = part.weights[:, 1] - part.weights[:, 0]
    np.testing.assert_allclose(
        ours / np.linalg.norm(ours), expected / np.linalg.norm(expected), atol=1e-6
    )


def test_the_recommended_model_finds_a_middle_class_and_a_rare_one_with_honest_confidence():
    def unbalanced(seed):
        rng = np.random.default_rng(seed)
        y = rng.choice(3, 6000, p=[0.7, 0.2, 0.1])
        return rng.standard_normal((6000, 4)) + 1.2 * y[:, None], y

    model = FusedRidge().fit(*unbalanced(0), groups=np.arange(6000) // 600)
    X, y = unbalanced(1)
    recalls = [np.mean(model.predict(X[y == label]) == label) for label in range(3)]
    assert recalls == pytest.approx([0.885, 0.77, 0.885], abs=0.05)  # The Bayes rule's.
    confidence = np.mean(
        [model.predict_proba(X[y == label]).max(axis=1).mean() for label in range(3)]
    )
    assert confidence == pytest.approx(np.mean(recalls), abs=0.03)
