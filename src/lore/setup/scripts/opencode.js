// Gives OpenCode lore's briefs and MCP server. OpenCode 1 calls `server`, and OpenCode 2 `setup`.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";

const TIMEOUT_MS = 10_000;
const TOOLS = /^(read|grep|edit|multiedit|write|patch|apply_patch|bash|shell)$/;

/** @returns {{type: "local", command: string[]}} */
const mcpServer = () => ({ type: "local", command: ["lore", "mcp"] });

/**
 * Resolves to what `lore hook` has to say, which is nothing if it is missing or fails.
 * @param {string} cwd
 * @param {object} event
 * @returns {Promise<string>}
 */
function runHook(cwd, event) {
  return new Promise((resolve) => {
    const options = { cwd, timeout: TIMEOUT_MS, windowsHide: true };
    const child = execFile("lore", ["hook"], options, (_error, stdout) => {
      try {
        const reply = JSON.parse(stdout);
        resolve(reply.reason ?? reply.hookSpecificOutput.additionalContext ?? "");
      } catch {
        resolve("");
      }
    });
    child.stdin?.on("error", () => {});
    // The id keeps a repeated event from looking like one that was delivered twice.
    child.stdin?.end(JSON.stringify({ ...event, cwd, lore_agent: "opencode", id: randomUUID() }));
  });
}

/**
 * A subagent has its own session id, so lore briefs it apart from its parent.
 * @param {string} cwd
 */
function conversations(cwd) {
  const started = new Set();

  /** @type {(session_id: string, event: object) => Promise<string>} */
  async function tell(session_id, event) {
    const isNew = !started.has(session_id);
    started.add(session_id);
    const start = isNew ? await runHook(cwd, { hook_event_name: "SessionStart", session_id }) : "";
    return [start, await runHook(cwd, { ...event, session_id })].filter(Boolean).join("\n\n");
  }

  return {
    /** @type {(session: string, prompt: string) => Promise<string>} */
    prompt: (session, prompt) => tell(session, { hook_event_name: "UserPromptSubmit", prompt }),
    /** @type {(session: string, tool: string, input: any) => Promise<string>} */
    async tool(session, tool, input) {
      if (!TOOLS.test(tool)) return "";
      return tell(session, {
        hook_event_name: "PostToolUse",
        tool_name: tool === "patch" ? "apply_patch" : tool,
        tool_input: { patch: input?.patchText, ...input },
      });
    },
    /** @param {string} session_id */
    stop: (session_id) => runHook(cwd, { hook_event_name: "Stop", session_id }),
    /** @param {string} session_id */
    async compaction(session_id) {
      started.delete(session_id);
      await runHook(cwd, { hook_event_name: "PreCompact", session_id });
    },
  };
}

/**
 * An error in a hook would fail the user's prompt or tool.
 * @param {() => unknown} work
 */
async function quietly(work) {
  try {
    await work();
  } catch {}
}

/** @type {import("@opencode-ai/plugin").Plugin} */
const server = async ({ directory, client }) => {
  const lore = conversations(directory);
  // By session: the prompt of the turn under way. A turn that fails or is cancelled is left to end.
  const turns = new Map();

  /** @param {string} id */
  async function warnAtIdle(id) {
    const turn = turns.get(id);
    // Nobody waits for a subagent that has given its answer.
    if (!turns.delete(id) || (await client.session.get({ path: { id } })).data?.parentID) return;
    const text = await lore.stop(id);
    if (!text) return;
    // Without the turn's own agent, one that may only plan would go on as one that may edit.
    const { agent, model } = turn;
    await client.session.promptAsync({
      path: { id },
      body: { agent, model, parts: [{ type: "text", text, synthetic: true }] },
    });
  }

  return {
    event: ({ event }) =>
      quietly(async () => {
        if (event.type === "session.error") turns.delete(event.properties.sessionID);
        if (event.type === "session.idle") await warnAtIdle(event.properties.sessionID);
      }),
    config: (config) => quietly(() => ((config.mcp ??= {}).lore ??= mcpServer())),
    "chat.message": (input, output) =>
      quietly(async () => {
        const typed = output.parts.flatMap((p) => (p.type === "text" && !p.synthetic ? p.text : []));
        // lore's own warning begins no turn.
        if (output.parts.every((part) => part.type === "text" && part.synthetic)) return;
        turns.set(input.sessionID, output.message);
        const text = await lore.prompt(input.sessionID, typed.join("\n"));
        const last = output.parts.at(-1);
        if (!text || !last) return;
        // Parts are sorted by id, so this one stays behind the user's.
        const { id, sessionID, messageID } = last;
        output.parts.push({ id: `${id}0`, sessionID, messageID, type: "text", text, synthetic: true });
      }),
    "tool.execute.after": (input, output) =>
      quietly(async () => {
        const text = await lore.tool(input.sessionID, input.tool, input.args);
        if (text) output.output += `\n\n${text}`;
      }),
    "experimental.session.compacting": (input) => quietly(() => lore.compaction(input.sessionID)),
  };
};

/** @type {import("@opencode/plugin").Plugin.Plugin["setup"]} */
const setup = async (context) => {
  const lore = conversations(context.location.directory);
  await context.session.hook("prompt", (event) =>
    quietly(async () => {
      const text = await lore.prompt(event.sessionID, event.prompt.text);
      if (text) event.prompt.text += `\n\n${text}`;
    }),
  );
  await context.tool.hook("execute.after", (event) =>
    quietly(async () => {
      if (event.status !== "completed") return;
      const text = await lore.tool(event.sessionID, event.tool, event.input);
      if (!text) return;
      // Without content the model is shown the output, which must not get lost.
      const { output, content: given } = event.result;
      const shown = given ?? (typeof output === "string" ? output : (JSON.stringify(output) ?? ""));
      event.result = {
        ...event.result,
        content:
          typeof shown === "string" ? `${shown}\n\n${text}` : [...shown, { type: "text", text }],
      };
    }),
  );
  await context.session.hook("compaction", (event) =>
    quietly(() => lore.compaction(event.sessionID)),
  );
  await quietly(() =>
    context.session.hook("experimental.idle", ({ sessionID }) =>
      quietly(async () => {
        const text = await lore.stop(sessionID);
        if (text) await context.session.synthetic({ sessionID, text });
      }),
    ),
  );
  await quietly(() =>
    context.mcp.transform((servers) => {
      if (!servers.get("lore")) servers.set("lore", mcpServer());
    }),
  );
};

export default { id: "lore", server, setup };
