"""Content features of titles, as sparse matrices with one row per title.

SciPy is imported inside the functions, because the GUI process imports this package at start-up.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from daypart.core.array_types import AnyFloatArray, SparseMatrix
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.library.size_limits import iterate_cancellable
from daypart.core.library.tokeniser import extract_terms, get_genres, split_list
from daypart.core.schedule.catalogue import Title
from daypart.core.text import normalise_text


def _get_format_terms(title: Title) -> list[str]:
    terms = ["series" if title.is_numbered else "one-off"]
    if title.minutes > 0:
        terms.append(f"about {round(1.5 ** round(math.log(title.minutes, 1.5)))} minutes")
    return [*terms, f"rated {title.certificate}"] if title.certificate else terms


ASPECTS: dict[str, Callable[[Title], list[str]]] = {
    "Genre": get_genres,
    "Year": lambda title: [f"{title.year // n * n}+{n}" for n in (3, 10)] if title.year else [],
    "Cast": lambda title: split_list(normalise_text(title.cast)),
    "Director": lambda title: split_list(normalise_text(title.director)),
    "Country": lambda title: split_list(normalise_text(title.country)),
    "Description": lambda title: extract_terms(title.description),
    "Name": lambda title: extract_terms(title.name),
    "Format": _get_format_terms,
}
"""Term extractor per aspect. It uses only data available before release: no score or popularity."""


@dataclass(frozen=True)
class BagOfWords:
    counts: SparseMatrix
    vocabulary: dict[str, int]

    @property
    def idf(self) -> AnyFloatArray:
        """Inverse document frequency."""
        document_frequencies = np.bincount(self.counts.indices, minlength=self.counts.shape[1])
        return np.asarray(
            np.log((1 + self.counts.shape[0]) / (1 + document_frequencies)) + 1, np.float32
        )

    def compute_tfidf(self, weights: AnyFloatArray | None = None) -> SparseMatrix:
        """Return L2-normalised rows of (1 + log count) times `weights`, which default to
        the IDF.
        """
        matrix = self.counts.copy()
        weights = self.idf if weights is None else weights
        matrix.data = (1 + np.log(matrix.data)) * weights[matrix.indices]
        return normalise_rows(matrix)


def build_bag_of_words(documents: Iterable[Sequence[str]]) -> BagOfWords:
    from scipy import sparse

    vocabulary: dict[str, int] = {}
    columns: list[int] = []
    row_offsets = [0]
    for document in documents:
        columns += [vocabulary.setdefault(term, len(vocabulary)) for term in document]
        row_offsets.append(len(columns))
    csr_arrays = (
        np.ones(len(columns), np.float32),
        np.array(columns, np.int32),
        np.array(row_offsets, np.int32),
    )
    counts = sparse.csr_array(csr_arrays, shape=(len(row_offsets) - 1, max(len(vocabulary), 1)))
    counts.sum_duplicates()
    return BagOfWords(counts, vocabulary)


def build_aspect_bags(
    titles: Sequence[Title], job: JobContext = SILENT_JOB
) -> dict[str, BagOfWords]:
    return {
        aspect: build_bag_of_words(map(extract_terms, iterate_cancellable(titles, job)))
        for aspect, extract_terms in ASPECTS.items()
    }


def stack_blocks(blocks: dict[str, SparseMatrix], weights: dict[str, float]) -> SparseMatrix:
    """Concatenate `blocks` horizontally, each multiplied by its entry in `weights`."""
    from scipy import sparse

    return sparse.hstack([blocks[name] * weight for name, weight in weights.items()], format="csr")


def normalise_rows(matrix: SparseMatrix) -> SparseMatrix:
    """Scale each row of a sparse or dense `matrix` to unit L2 norm. Zero rows stay zero."""
    from scipy import sparse

    norms = np.sqrt(np.asarray((matrix * matrix).sum(axis=1)).ravel())
    return sparse.diags_array(1 / np.maximum(norms, 1e-12)) @ matrix


def compute_truncated_svd(
    matrix: SparseMatrix, rank: int, seed: int
) -> tuple[AnyFloatArray, AnyFloatArray, AnyFloatArray]:
    """Return the randomised truncated SVD `U, s, Vt` of `matrix`, with up to `rank` components."""
    width = min(rank + 8, *matrix.shape)
    basis = np.random.default_rng(seed).standard_normal((matrix.shape[0], width), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(matrix @ (matrix.T @ basis))[0]
    projected = matrix.T @ basis
    eigenvalues, eigenvectors = np.linalg.eigh((projected.T @ projected).astype(np.float64))
    order = np.argsort(-eigenvalues)[:rank]
    order = order[eigenvalues[order] > 1e-6]
    singular_values, eigenvectors = (
        np.sqrt(eigenvalues[order]).astype(np.float32),
        eigenvectors[:, order].astype(np.float32),
    )
    return basis @ eigenvectors, singular_values, (projected @ eigenvectors / singular_values).T
