"""The English that is left on a page."""

import re

NAMES = (
    r"Dimlens|PCA|PC\d*|NMF\d*|t-SNE|TSNE\d|UMAP|FAMD|H?DBSCAN|k-means|ARI|NMI|KMO|eps|cos|Enter|EN|scikit-learn|SPSS"
)


def english_in(dashboard):
    return re.findall("[A-Za-z_]{3,}", re.sub(NAMES, "", dashboard.text("#page")))
