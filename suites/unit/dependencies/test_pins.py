from audit.packages import pins_in
from packaging.utils import canonicalize_name

from harness.plugin.markers import not_applicable


def test_the_image_and_the_package_pin_the_same_versions(target, package_requirements):
    if not target.code.source:
        not_applicable("a wheel alone has no requirements.txt")
    image = {canonicalize_name(pin.name): pin for pin in pins_in(target.code.requirements)}

    shared = [(image[name], pin) for pin in package_requirements if (name := canonicalize_name(pin.name)) in image]

    assert shared
    assert [
        f"requirements.txt has {ours}, the package has {theirs}"
        for ours, theirs in shared
        if (ours.specifier, ours.extras) != (theirs.specifier, theirs.extras)
    ] == []
