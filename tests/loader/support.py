"""Datasets as plain values."""


def cells(frame):
    return {(source, target): weight for source, target, weight in frame.itertuples(index=False)}


def ties(dataset):
    """The cells of its only layer or relation."""
    (frame,) = [layer.frame for layer in dataset.layers] + list(dataset.relations.values())
    return cells(frame)


def layers(dataset):
    return {layer.name: (layer.directed, cells(layer.frame)) for layer in dataset.layers}


def ids(dataset, label="Entity"):
    return [id for nodes in dataset.nodes if nodes.label == label for id in nodes.frame["id"]]


def noted(dataset, text):
    return any(text in note for note in dataset.notes)
