"""A report as a short plain table."""

from vision.evaluation.records import Estimate, Report

_WEAKEST = 3


def summary(report: Report) -> str:
    """Scores that the labels cannot support are left out."""
    overall = report.overall
    rows = {
        "top-1": overall.top1,
        "top-5": overall.top5,
        "top-1, class mean": overall.class_mean_top1,
        "precision": overall.precision,
        "recall": overall.recall,
        "F1": overall.f1,
        "F1, class mean": overall.class_mean_f1,
        "box mAP@0.5": overall.box_ap50,
        "mask IoU, class mean": overall.mask_iou,
        "food-pixel IoU": overall.food_pixel_iou,
        "F1, names ignored": overall.finding_f1,
    }
    f1 = {c.name: c.scores.f1.value for c in report.classes if c.labelled and c.scores.f1}
    counts = f"pictures: {report.pictures}, classes: {len(f1)}, folds: {report.folds}"
    if report.objects is not None:
        counts += (
            f", objects: {report.objects} ({report.matched_objects} matched for top-1 and top-5)"
        )
    lines = [counts, "", f"{'':22}{'value':7}{'95% interval':16}fold mean (sd)"]
    lines += [f"{title:22}{_cells(estimate)}" for title, estimate in rows.items() if estimate]
    if weakest := sorted((name for name in f1 if f1[name] < 1), key=f1.__getitem__)[:_WEAKEST]:
        lines += ["", "lowest F1: " + ", ".join(f"{name} {f1[name]:.2f}" for name in weakest)]
    return "\n".join(lines)


def _cells(estimate: Estimate) -> str:
    interval = "{:.3f} to {:.3f}".format(*estimate.interval) if estimate.interval else "-"
    folds = "-" if estimate.fold_mean is None else f"{estimate.fold_mean:.3f}"
    if estimate.fold_sd is not None:
        folds += f" ({estimate.fold_sd:.3f})"
    return f"{estimate.value:<7.3f}{interval:16}{folds}"
