"""A small element detector that trains on a COCO export. See docs/tutorial.md."""
