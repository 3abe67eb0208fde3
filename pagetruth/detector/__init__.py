"""A small element detector that trains on a COCO export. docs/detector.md is the manual."""
