"""A study's labelled pictures: COCO, Pascal VOC or class folders."""
