"""The kernel measures, slowly and straight from their definitions, in extended precision."""

import numpy as np

EXTENDED = np.longdouble


def squared_distances(X):
    return np.stack([((X - row) ** 2).sum(axis=1) for row in X])


def kernel(X, kind="linear", sigma=None, threshold=None, nonzero=False):
    X = np.asarray(X, dtype=EXTENDED)
    if kind == "uncentred":
        return X @ X.T
    if kind == "linear":
        return kernel(X - X.mean(axis=0), "uncentred")
    if kind == "max":
        return np.stack([(X * row).max(axis=1) for row in X])
    squares = squared_distances(X)
    if kind == "distance":
        return -np.sqrt(squares) / 2
    if threshold is not None:
        sigma = threshold * np.sqrt(np.median(squares[squares > 0] if nonzero else squares))
    return np.exp(-squares / (2 * sigma**2) if kind == "rbf" else -np.sqrt(squares) / sigma)


def centred(K, estimator):
    n = len(K)
    off_diagonal = 1 - np.eye(n)
    if estimator == "song":
        sums = (K * off_diagonal).sum(axis=1)
        shifts = sums / (n - 2) - sums.sum() / (2 * (n - 1) * (n - 2))
    else:
        shifts = K.mean(axis=1) - K.mean() / 2
    A = K - shifts[:, None] - shifts
    return A if estimator == "gretton" else A * off_diagonal


def hsic(X, Y, estimator="gretton", **options):
    n = len(X)
    A, B = (centred(kernel(Z, **options), estimator) for Z in (X, Y))
    return (A * B).sum() / ((n - 1) ** 2 if estimator == "gretton" else n * (n - 3))


def directions(X, Y, estimator, **options):
    A, B = (centred(kernel(Z, **options), estimator) for Z in (X, Y))
    return A / np.sqrt((A * A).sum()), B / np.sqrt((B * B).sum())


def cka(X, Y, estimator="gretton", **options):
    A, B = directions(X, Y, estimator, **options)
    return float((A * B).sum())


def cka_angle(X, Y, estimator="gretton", **options):
    A, B = directions(X, Y, estimator, **options)
    return float(2 * np.arcsin(np.sqrt(((A - B) ** 2).sum()) / 2))


def minibatch_cka(X, Y, batches, estimator="song", **options):
    def mean(A, B):
        return np.mean([hsic(A[rows], B[rows], estimator, **options) for rows in batches])

    return float(mean(X, Y) / np.sqrt(mean(X, X) * mean(Y, Y)))


def sparse_hsic(X, Y, k, **options):
    def sparse(Z):
        K = kernel(Z, **options)
        np.put_along_axis(K, np.argsort(-K, axis=1, kind="stable")[:, k:], 0, axis=1)
        return K - K.sum(axis=0) / k

    return float((sparse(X) * sparse(Y).T).sum() / (k - 1) ** 2)


def related_pair(n, p, q, seed=0):
    """Two inputs with a common signal, each with about unit distance between rows."""
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=(n, 3))
    return tuple(
        (signal @ rng.normal(size=(3, width)) + rng.normal(size=(n, width))) / np.sqrt(8 * width)
        + 0.3
        for width in (p, q)
    )
