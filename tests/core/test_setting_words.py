from dimlens.core.explain.compare import changed_settings
from dimlens.core.view.setting_words import setting_title, setting_value


def test_a_comparison_words_what_auto_chose_and_what_was_logged(scene_for):
    scene = scene_for("iris", {"cluster": {"method": "auto"}})
    assert [setting_title(scene, f"cluster.{name}") for name in ("method", "k")] == ["Cluster", "Clusters (k)"]
    assert setting_value(scene, "cluster.linkage", "ward") == "Ward"
    assert setting_value(scene, "log", ["a", "b"]) == "2 columns"


def test_a_comparison_counts_the_rows_set_aside(analysis_for):
    pinned, current = (analysis_for("iris", {"set_aside": {"rows": rows}}) for rows in ([4], [4, 9]))
    assert ("set_aside", 1, 2) in changed_settings(pinned, current)


def test_a_comparison_gives_correspondence_analysis_its_own_distance_and_no_scaling(analysis_for, scene_for):
    counts = analysis_for("iris", {"reduce": {"method": "ca"}})
    distances = analysis_for("iris", {"reduce": {"method": "mds"}, "distance": "braycurtis"})
    assert changed_settings(counts, distances) == [
        ("distance", "chi_squared", "braycurtis"),
        ("reduce.method", "ca", "mds"),
    ]
    assert ("scaling", "standard", "none") in changed_settings(analysis_for("iris", {}), counts)
    assert setting_value(scene_for("iris", {}), "distance", "chi_squared") == "Chi-squared"
