"""A wheel build hook that requires an extra's packages if the building machine can install them.

No environment marker tells the version of glibc or macOS, and a requirement that has no wheel would make the whole
installation fail. The hook's `extras-by-platform` table maps a platform tag to the extra that needs that platform.
"""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging import tags


class PlatformExtrasHook(BuildHookInterface):
    """Adds the requirements of an extra, and tags the wheel so that it installs only where they do."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        supported_platforms = set(tags.platform_tags())
        for platform, extra in self.config["extras-by-platform"].items():
            if platform in supported_platforms:
                build_data["dependencies"] += self.metadata.core.optional_dependencies[extra]
                build_data["tag"] = f"py3-none-{platform}"
