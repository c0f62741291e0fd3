import pytest

from ruledsl.core.diagnostics import RuledslError
from ruledsl.corpus.batch import Batch
from ruledsl.corpus.options import ReadOptions
from ruledsl.corpus.reader import open_input


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")

    def save(content, name="input"):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def read(save):
    """All of a file as one batch, with `format`, `good` rows and `faults` as (line, code)."""

    def read(content, name="input", **options):
        with open_input(save(content, name), ReadOptions(**options)) as source:
            batch = Batch.join(chunk.parse() for chunk in source.chunks())
        batch.format = source.format
        batch.faults = [(problem.span.line, problem.code) for problem in batch.problems]
        bad = [line for line, error in zip(batch.lines, batch.errors, strict=True) if error]
        assert len(bad) == len(batch.problems)
        batch.good = batch.take([row for row, error in enumerate(batch.errors) if not error])
        return batch

    return read


@pytest.fixture(scope="session")
def refusal(read):
    def refusal(*arguments, **options):
        with pytest.raises(RuledslError) as caught:
            read(*arguments, **options)
        return caught.value.diagnostics[0]

    return refusal
