from pagetruth.records.label_history import EVERYONE, Entry


def put_label(index, page_id, label):
    """Puts the label in effect. None removes everyone's."""
    entry = Entry(by=label.by, time=label.time, label=label) if label else Entry(by=EVERYONE)
    index.change_labels(page_id, lambda history: history.with_entry(entry))
