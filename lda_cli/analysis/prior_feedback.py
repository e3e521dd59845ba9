"""How much a prior that was fitted to covariates amplifies chance differences in topic shares.

A group that has more of a topic by chance gets a higher prior for it, which raises theta in all its documents, which
raises the prior again. If theta takes the fraction r, its reliability, from a document's words and the rest from the
prior, this converges at 1 / r times the difference that a common prior would give. That undoes shrinkage, so a real
difference has its true size. But the variance of a group's mean is 1 / r^2 times what its documents' spread implies.

The unshrunk shares of `effects` use no prior, but some of this reaches them through phi. The uses of a rare word tend
to share a topic, so a document's prior moves the other uses of its words too.
"""

import numpy as np

from lda_cli.analysis.groups import NO_GROUP, table_of
from lda_cli.analysis.recognition import NO_MATCH
from lda_cli.models.fitted import Fitted
from lda_cli.models.names import Subjects
from lda_cli.models.regression import Regression
from lda_cli.models.rolled_up import RolledUp
from lda_cli.runtime.arrays import Array, slabs, sum_by
from lda_cli.variables.design import kinds_of

MIN_RELIABILITY = 0.01  # keeps 1 / r finite for a topic whose theta is only its prior
# The fraction of theta's excess gain, 1 / r - 1, that unshrunk shares have. With coin-toss covariates it is 0.1 on
# generated text, and up to this on tweets and survey answers.
PHI_FEEDBACK = 0.25
TINY = 1e-300


class _FittedPrior:
    """A model's regression, with the covariates of its training documents. Documents of one kind have equal ones."""

    def __init__(self, model: Fitted, regression: Regression) -> None:
        self._model = model
        self._regression = regression
        self.design = regression.design
        self.has_words = model.documents.lengths > 0
        self.kinds, self.kind_indices = kinds_of(self.design.encode(table_of(model)))

    def estimate_reliability(self, subjects: Subjects, counted: Array) -> Array:
        """Return r (subjects) in the documents of the mask `counted`, as the lower of two estimates that need no text.

        One is the variance of theta over that of the prior, which is low where topics' words overlap. It is too high if
        the shares vary more than a Dirichlet's. The other is 1 less the derivative of theta with respect to the prior
        mean: alpha enters theta directly, and scales the odds that a document has the topic, which are about n_dk.
        """
        sums = np.zeros((5, len(subjects.members)))
        for documents, theta in self._model.theta_slabs():
            selected = counted[documents]
            own_kinds, indices = np.unique(self.kind_indices[documents], return_inverse=True)
            alpha = self._regression.alpha(self.kinds[own_kinds])[indices[selected]]
            concentration = alpha.sum(1, keepdims=True)
            total = self._model.documents.lengths[documents][selected, None] + concentration
            alpha, shares = subjects.merge(alpha), subjects.merge(theta[selected])
            counts = (shares * total - alpha).clip(min=0)
            prior_mean = alpha / concentration
            prior_variance = prior_mean * (1 - prior_mean) / (1 + concentration)
            slope = (alpha + counts / (1 + counts)) * (1 - shares) / total  # of theta, with respect to log alpha
            residuals = shares - prior_mean
            sums += [term.sum(0) for term in (residuals, np.square(residuals), prior_variance, slope, shares)]
        mean_residual, mean_square, prior_variance, slope, mean_share = sums / counted.sum()
        by_variance = (mean_square - mean_residual**2) / prior_variance.clip(min=TINY)
        by_slope = 1 - slope / (mean_share * (1 - mean_share)).clip(min=TINY)
        return np.minimum(by_variance, by_slope).clip(MIN_RELIABILITY, 1)

    def compute_explained_squares(self, products: Array) -> Array:
        """Return (vectors): the squared length of each vector over the documents, once projected on the features.

        `products` (vectors, features) holds each vector's inner products with the features.
        """
        kind_sizes = np.bincount(self.kind_indices, self.has_words)
        gram = np.zeros((self.design.size, self.design.size))
        for rows, features in self.design.iterate_dense_features(self.kinds):
            gram += features.T @ (kind_sizes[rows, None] * features)
        return (products @ np.linalg.pinv(gram, rtol=1e-10, hermitian=True) * products).sum(1)


def _compute_inflation(overlap: Array, gain: Array) -> Array:
    """Return (estimates, subjects): the factor on a variance if `gain` scales the errors in its fraction `overlap`."""
    return 1 + np.outer(overlap.clip(0, 1), np.square(gain) - 1)


def estimate_mean_inflation(model: Fitted, groups: Array, is_copy: Array, subjects: Subjects) -> Array:
    """Return (groups, subjects): the factor by which the fitted prior multiplies the variance of a group's mean theta.

    `groups` (documents) is numbered from 0, or NO_GROUP. r is that of the documents outside the mask `is_copy`. The
    factor is 1 without covariates, and otherwise rises to 1 / r^2 with the R^2 of group membership on the covariates.
    """
    if (regression := model.topics.regression) is None:
        return np.ones((groups.max() + 1, len(subjects.members)))
    if isinstance(model, RolledUp):
        groups, is_copy = np.repeat(groups, model.n_passages), np.repeat(is_copy, model.n_passages)
        model = model.passage_model
    prior = _FittedPrior(model, regression)
    columns, values = prior.design.features(prior.kinds)
    members = np.flatnonzero((groups != NO_GROUP) & prior.has_words)
    products = np.zeros((groups.max() + 1, prior.design.size))
    for rows in slabs(len(members), columns.shape[1]):
        own_kinds = prior.kind_indices[members[rows]]
        np.add.at(products, (groups[members[rows], None], columns[own_kinds]), values[own_kinds])
    sizes = products[:, 0]
    by_intercept = sizes**2 / prior.has_words.sum()
    total = np.maximum(sizes - by_intercept, 0.5)  # it is at least this, except for a group of all documents
    overlap = (prior.compute_explained_squares(products) - by_intercept) / total
    return _compute_inflation(overlap, 1 / prior.estimate_reliability(subjects, prior.has_words & ~is_copy))


def estimate_effect_inflation(model: Fitted, training_rows: Array, weights: Array, subjects: Subjects) -> Array:
    """Return (coefficients, subjects): that factor for coefficients that are `weights.T` times the unshrunk shares.

    `weights` is (documents, coefficients), and `training_rows` (documents) is each one's row in the model, or NO_MATCH.
    New documents did not shape the prior, so they add nothing to the factor.
    """
    if (regression := model.topics.regression) is None or (training_rows == NO_MATCH).all():
        return np.ones((weights.shape[1], len(subjects.members)))
    prior = _FittedPrior(model, regression)
    own_kinds = np.where(training_rows == NO_MATCH, NO_GROUP, prior.kind_indices[training_rows])
    kind_weights = sum_by(own_kinds, weights, np.zeros((len(prior.kinds), weights.shape[1])))
    products = np.zeros((weights.shape[1], prior.design.size))
    for rows, features in prior.design.iterate_dense_features(prior.kinds):
        products += kind_weights[rows].T @ features
    overlap = prior.compute_explained_squares(products) / np.square(weights).sum(0).clip(min=TINY)
    excess_gain = 1 / prior.estimate_reliability(subjects, prior.has_words) - 1
    return _compute_inflation(overlap, 1 + PHI_FEEDBACK * excess_gain)
