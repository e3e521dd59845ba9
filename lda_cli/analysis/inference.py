"""theta for new documents."""

from collections.abc import Callable, Iterable, Iterator

from lda_cli.corpus.new_text import NewText
from lda_cli.corpus.recipe import Cleaned
from lda_cli.errors import UsageError
from lda_cli.models import learner_for
from lda_cli.models.topics import Topics
from lda_cli.runtime.arrays import Array
from lda_cli.runtime.threads import Team
from lda_cli.settings import Applying, Inferring
lazy from lda_cli.analysis.covariates import with_covariates


def parts_for(topics: Topics, text: NewText, applying: Applying) -> Iterable[Cleaned]:
    """With their covariates, if the model has any."""
    if topics.regression is None:
        return text
    return with_covariates(text, topics.regression.design, applying.date_order)


def fold_in[Used](
    topics: Topics,
    text: NewText,
    inferring: Inferring,
    applying: Applying,
    use: Callable[[Cleaned, Array], Used],
) -> Iterator[Used]:
    """use(documents, their theta) for each run of documents, on all threads and in bounded memory."""
    learner = learner_for(topics.model)
    if inferring.iterations and not learner.infers_iteratively:
        raise UsageError(f"--iterations means nothing for a {topics.model} model, whose inference is exact.")

    def infer(part: Cleaned) -> Used:
        theta = learner.infer(topics.given(part.covariates), part.block.sorted(), applying.seed, inferring.iterations)
        return use(*part.rolled_up(theta)) if inferring.roll_up else use(part, theta)

    topics.prepare_kernels()
    parts = (*whole.parts(topics.n_topics) for whole in parts_for(topics, text, applying))
    return Team(applying.threads).map(infer, parts)
