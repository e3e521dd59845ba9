"""A paragraph for a paper's methods section, from the model's own record."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lda_cli.analysis.excerpts import shortened
from lda_cli.corpus.stop_lists import CODES, code_of, is_language
from lda_cli.models.fitted import Fitted
from lda_cli.models.lda.layout import EXACT_BELOW_TOKENS
from lda_cli.models.names import DISCARDED, Subjects
from lda_cli.runtime.progress import plural
from lda_cli.settings import Cleaning, Settings
from lda_cli.variables.design import Design
from lda_cli.variables.variable import Variable

KDD = "Proceedings of the ACM SIGKDD International Conference on Knowledge Discovery and Data Mining"
REFERENCES = {
    "Blei et al., 2003": "Blei, D. M., Ng, A. Y., and Jordan, M. I. (2003). Latent Dirichlet allocation. "
    "Journal of Machine Learning Research, 3, 993–1022.",
    "Griffiths and Steyvers, 2004": "Griffiths, T. L., and Steyvers, M. (2004). Finding scientific topics. "
    "Proceedings of the National Academy of Sciences, 101 (suppl. 1), 5228–5235.",
    "Hofmann, 1999": "Hofmann, T. (1999). Probabilistic latent semantic indexing. "
    "Proceedings of the 22nd Annual International ACM SIGIR Conference.",
    "Mimno and McCallum (2008)": "Mimno, D., and McCallum, A. (2008). Topic models conditioned on arbitrary features "
    "with Dirichlet-multinomial regression. Proceedings of UAI, 411–418.",
    "Ramage et al., 2011": "Ramage, D., Manning, C. D., and Dumais, S. (2011). Partially labeled topic models for "
    f"interpretable text mining. {KDD}, 457–465.",
    "Yin and Wang, 2014": "Yin, J., and Wang, J. (2014). A Dirichlet multinomial mixture model-based approach for "
    f"short text clustering. {KDD}, 233–242.",
}
MODELS = {
    "lda": "latent Dirichlet allocation (Blei et al., 2003)",
    "mixture": "a Dirichlet multinomial mixture (Yin and Wang, 2014)",
    "plsa": "probabilistic latent semantic analysis (Hofmann, 1999)",
    "unigram": "a Bayesian unigram model",
}
LANGUAGES = {code: name.title() for name, code in CODES.items()}


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def terms_in_words(design: Design) -> str:
    def described(variable: Variable) -> str:
        if variable.kind == "smooth":
            return f"a cubic spline of {variable.column}"
        kind = variable.period or ("categorical" if variable.levels else "linear")
        return f"{variable.column} ({kind})"

    interactions = [
        f"the interaction {' × '.join(part.column for part in term)}" for term in design.of_terms() if term[1:]
    ]
    return _listed([*map(described, design.variables), *interactions])


def _counted(amount: float, is_share: bool, units: str) -> str:
    return f"{100 * amount:g}% of the {units}" if is_share else f"{amount:,g} {units}"


def _removed(cleaning: Cleaning) -> Iterator[str]:
    for name in cleaning.stopwords:
        language = LANGUAGES.get(code_of(name), name)
        yield f"{language} stop words" if is_language(name) else f"the stop words in {Path(name).name}"
    if cleaning.drop_words:
        yield f"{plural(len(cleaning.drop_words), 'word')} that we listed"
    if cleaning.min_df:
        units = "whole texts" if cleaning.chunk else "documents"
        yield f"words found in fewer than {_counted(cleaning.min_df, cleaning.min_df < 1, units)}"
    if cleaning.max_df:
        units = "passages" if cleaning.chunk else "documents"
        yield f"words found in more than {_counted(cleaning.max_df, cleaning.max_df <= 1, units)}"
    if cleaning.drop_even:
        yield "common words spread too evenly to mark a subject"
    if cleaning.max_words:
        yield f"all but the {cleaning.max_words:,} commonest words"


def _corpus(model: Fitted) -> Iterator[str]:
    record = model.record
    cleaning = Cleaning.of(record.settings)
    steps = {
        "split into lower-case words (leaving out numbers and punctuation)": cleaning.tokenize,
        "taken as already split into tokens": not cleaning.tokenize,
        f"cut into passages of about {cleaning.chunk or 0:,} tokens": model.is_in_passages,
        f"stemmed by the Snowball stemmer ({cleaning.stem})": cleaning.stem,
    }
    yield f"The texts were {_listed([step for step in steps if steps[step]])}."
    if cleaning.phrases:
        yield "Frequent collocations were joined into single terms."
    if removed := list(_removed(cleaning)):
        yield f"We removed {_listed(removed)}."
    size = plural(record.documents, "passage" if model.is_in_passages else "document")
    yield f"The corpus had {size}, {plural(record.tokens, 'token')} and {plural(record.words, 'distinct word')}."


def _prior(given: object, values: list[float] | float) -> str:
    each = values if isinstance(values, list) else [values]
    size = f"{each[0]:.3g}" if min(each) == max(each) else f"{min(each):.3g} to {max(each):.3g}"
    return f"{'learned from the data' if given == 'auto' else 'held fixed'} ({size})"


def _sampling(model: Fitted, settings: Settings) -> Iterator[str]:
    record = model.record
    if record.model == "lda":
        is_exact = settings.exact or record.tokens < EXACT_BELOW_TOKENS
        in_batches = "" if is_exact else ", with the word counts updated between batches of documents"
        yield f"It was estimated by collapsed Gibbs sampling (Griffiths and Steyvers, 2004){in_batches}."
    else:
        yield "It was estimated by collapsed Gibbs sampling."
    consensus = (settings.starts or 1) > 1 and not record.parent
    free = " its unguided topics" if record.guided else ""
    start = f" started{free} from the consensus of {settings.starts} short chains, and" if consensus else ""
    samples = model.topics.samples
    burn_in = plural(settings.burn_in or 0, "sweep")
    estimates = f"average {samples:,} states after a burn-in of {burn_in}" if samples > 1 else "are its last state"
    yield f"The chain{start} ran for {plural(record.iterations, 'sweep')}; the estimates {estimates}."
    alpha = _prior(settings.alpha, record.alpha)
    beta = _prior(settings.beta, record.beta)
    yield f"The prior on topics, alpha, was {alpha}, and the prior on words, beta, was {beta}."


def _fit(model: Fitted) -> Iterator[str]:
    record = model.record
    settings = Settings.of(record.settings)
    software = f"using {record.program} (random seed {settings.seed})"
    yield f"We fitted {MODELS[record.model]} with {plural(record.topics, 'topic')}, {software}."
    if record.parent:
        yield "It started from the topics of an earlier model."
    if record.model == "unigram":
        yield f"Its prior beta was {_prior(settings.beta, record.beta)}."
    elif record.model == "plsa":
        yield f"It was estimated by {plural(record.iterations, 'iteration')} of expectation maximisation."
    else:
        yield from _sampling(model, settings)
    if record.seeded:
        yield f"Seed words guided {plural(len(record.seeded), 'topic')}, through the prior of those and related words."
    if settings.label_column:
        yield (
            f"Each label in the column “{settings.label_column}” had a topic, which other labels' documents "
            "could not use (Ramage et al., 2011)."
        )
    if regression := model.topics.regression:
        terms = terms_in_words(regression.design)
        yield f"Following Mimno and McCallum (2008), each document's alpha depended on {terms}."
    if not record.converged:
        yield "The run was not shown to have converged."


def _reading(model: Fitted, subjects: Subjects) -> Iterator[str]:
    if stability := sorted(value for value in model.listed_stability() if value is not None):
        inherited = ", or the earlier model's figure reduced by the topic's drift if that is higher"
        is_adjusted = model.record.has_adjusted_stability
        measure = "correlation, beyond word frequencies and chance," if is_adjusted else "cosine"
        yield (
            f"A topic's stability is its mean {measure} with its match in the "
            f"consensus of each half of a set of short chains{inherited if model.record.parent else ''}."
        )
        yield f"It ranged from {stability[0]:.2f} to {stability[-1]:.2f}."
    if merged := [members for members in subjects.members if len(members) > 1]:
        yield f"We merged {sum(map(len, merged))} topics into {len(merged)}."
    if discarded := model.given_names.count(DISCARDED):
        yield f"We discarded {plural(discarded, 'topic')}."


def _comparisons(model: Fitted, trend: dict[str, Any] | None, effects: dict[str, Any] | None) -> Iterator[str]:
    def clustered(found: dict[str, Any]) -> str:
        return f", clustered by {found['cluster']}" if found["cluster"] else ""

    if trend:
        yield (
            f"Shares by {_listed(trend['titles'])} are means over {trend['units']}, with 95% Wilson intervals "
            f"scaled by each topic's dispersion{clustered(trend)}."
        )
        if trend["leftOut"]:
            yield f"These leave out {trend['leftOut']:,} with a missing value."
        yield from trend["notes"]
    if effects:
        robust = "CR2" if effects["cluster"] else "HC2"
        yield (
            f"Topic shares, corrected for shrinkage, were regressed by least squares on {effects['on']}. Each 95% "
            f"interval is the wider of a pooled and a robust ({robust}) one{clustered(effects)}, and q-values follow "
            f"Benjamini and Hochberg, across topics. We {effects['compared'][0].lower()}{effects['compared'][1:]}"
        )
    if (trend or effects) and model.topics.regression:
        yield "Intervals were widened where the covariates predict a comparison, since the prior was fitted to them."


def methods(
    model: Fitted, subjects: Subjects, trend: dict[str, Any] | None, effects: dict[str, Any] | None
) -> dict[str, Any]:
    text = " ".join([*_corpus(model), *_fit(model), *_reading(model, subjects), *_comparisons(model, trend, effects)])
    return {"text": text, "references": [entry for key, entry in REFERENCES.items() if key in text]}


def listed_settings(model: Fitted) -> list[tuple[str, str]]:
    """The page is for sending on, so it names files without their paths, and counts dropped words and seed lists."""

    def format_item(item: object) -> str:
        return Path(item).name if isinstance(item, str) and item.startswith("/") else str(item)

    def format_value(name: str, value: Any) -> str:
        if name == "drop_words" or isinstance(value, dict):
            return plural(len(value), "word" if name == "drop_words" else "list")
        return shortened(", ".join(map(format_item, value if isinstance(value, list) else [value])), 80)

    return [
        (name.replace("_", "-"), format_value(name, value))
        for name, value in model.record.settings.items()
        if value is not False and value != []
    ]
