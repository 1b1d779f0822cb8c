"""Read facts from a project's manifests, workspaces and tools."""
