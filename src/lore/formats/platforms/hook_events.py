"""The hook settings of each agent that has any, by the agent's name."""

from lore.formats.platforms.agents import AGENTS

HOOK_PLATFORMS = {name: agent.hooks for name, agent in AGENTS.items() if agent.hooks}
