// Written by `toolcrib install opencode`. Passes OpenCode's events to toolcrib's hook command.
import { spawn } from "node:child_process"

const COMMAND = ["toolcrib", "hook", "opencode"]
const TIMEOUT_MS = 10_000
const FILE_TOOLS = ["read", "edit", "multiedit", "write", "patch", "apply_patch"]

// Resolves to the hook's output, or to {} whatever goes wrong: a hook must never break the client.
function hook(event) {
  return new Promise((resolve) => {
    const child = spawn(COMMAND[0], COMMAND.slice(1), {
      stdio: ["pipe", "pipe", "ignore"],
      timeout: TIMEOUT_MS,
      windowsHide: true,
    })
    let output = ""
    child.stdout.setEncoding("utf8").on("data", (chunk) => (output += chunk))
    child.on("error", () => resolve("{}"))
    child.on("close", () => resolve(output))
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(event))
  })
    .then(JSON.parse)
    .catch(() => ({}))
}

export const Toolcrib = async ({ client, directory }) => {
  const parents = new Map()
  const startReasons = new Map()
  const briefs = new Map()
  const calls = new Map()
  const replies = new Map()
  const slashCommands = new Map()
  const open = new Set()
  let turnEnds = Promise.resolve()

  // A subagent is a child session, and its work belongs to the session at the top.
  async function rootOf(id) {
    if (!parents.has(id)) {
      const found = await client.session.get({ path: { id } }).catch(() => undefined)
      parents.set(id, found?.data?.parentID)
    }
    return parents.get(id) ? rootOf(parents.get(id)) : id
  }

  // Resolves to the text for the model.
  async function send(name, session, fields) {
    const root = await rootOf(session)
    const subagent = root === session ? {} : { agent_id: session }
    open.add(root)
    const output = await hook({ hook_event_name: name, session_id: root, cwd: directory, ...subagent, ...fields })
    if (output.systemMessage) {
      client.tui.showToast({ body: { message: output.systemMessage, variant: "info" } }).catch(() => {})
    }
    return output.hookSpecificOutput?.additionalContext ?? ""
  }

  function brief(session) {
    if (!briefs.has(session)) {
      briefs.set(session, send("SessionStart", session, { source: startReasons.get(session) ?? "resume" }))
    }
    return briefs.get(session)
  }

  return {
    event: async ({ event: { type, properties } }) => {
      const session = properties?.sessionID ?? properties?.info?.id
      if (type === "session.created") {
        parents.set(session, properties.info.parentID)
        startReasons.set(session, "startup")
      } else if (type === "session.compacted") {
        briefs.delete(session)
        replies.delete(session) // the summary is no reply
        startReasons.set(session, "compact")
      } else if (type === "session.idle") {
        const fields = { last_assistant_message: replies.get(session) }
        replies.delete(session)
        turnEnds = turnEnds.then(() => send("Stop", session, fields))
      }
    },

    // OpenCode doesn't wait for `event`, so a headless run would exit before its last turn is reported.
    dispose: async () => {
      await turnEnds
      await Promise.all([...open].map((session) => send("SessionEnd", session)))
    },

    "experimental.session.compacting": async (input) => {
      await send("PreCompact", input.sessionID)
    },

    // Strict back ends refuse a second system message.
    "experimental.chat.system.transform": async (input, output) => {
      const text = input.sessionID && (await brief(input.sessionID))
      if (text) output.system[0] = [output.system[0], text].filter(Boolean).join("\n\n")
    },

    "experimental.text.complete": async (input, output) => {
      if (output.text?.trim()) replies.set(input.sessionID, output.text)
    },

    "command.execute.before": async (input) => {
      slashCommands.set(input.sessionID, `/${input.command} ${input.arguments ?? ""}`.trim())
    },

    "chat.message": async (input, output) => {
      const slashCommand = slashCommands.get(input.sessionID)
      slashCommands.delete(input.sessionID)
      const typed = output.parts.filter((part) => part.type === "text" && !part.synthetic)
      if (!typed.length) return
      // OpenCode stores only a command's expansion, so what was typed is noted beside it.
      if (slashCommand) {
        for (const part of typed) part.metadata = { ...part.metadata, typed: part === typed[0] ? slashCommand : "" }
      }
      await brief(input.sessionID) // first, so that what it says is not recalled a second time
      if (parents.get(input.sessionID)) return // a subagent's prompt is its parent's words
      const prompt = slashCommand ?? typed.map((part) => part.text).join("\n")
      const text = await send("UserPromptSubmit", input.sessionID, { prompt })
      const { metadata, ...last } = typed.at(-1)
      if (text) output.parts.push({ ...last, id: `${last.id}0`, text, synthetic: true })
    },

    // Nothing can be said to the model here, so the answer waits for the command's output.
    "tool.execute.before": async (input, output) => {
      if (input.tool !== "bash") return
      const fields = { tool_use_id: input.callID, tool_input: { command: output.args?.command } }
      const warning = await send("PreToolUse", input.sessionID, fields)
      calls.set(input.callID, { warning, start: Date.now() })
    },

    "tool.execute.after": async (input, output) => {
      const isShell = input.tool === "bash"
      if (!output || !(isShell || FILE_TOOLS.includes(input.tool))) return
      const { warning, start } = calls.get(input.callID) ?? {}
      calls.delete(input.callID)
      const { command, filePath, patchText } = input.args ?? {}
      const result = isShell ? { output: output.output, metadata: output.metadata } : {}
      const time = { start, end: Date.now() }
      const state = { status: "completed", input: { command, filePath, patchText }, time, ...result }
      const text = await send("PostToolUse", input.sessionID, { part: { tool: input.tool, callID: input.callID, state } })
      // OpenCode shows a warning only now, so one whose cures the answer names too would be said twice.
      const isRepeated = warning?.match(/^Try: .*/gm)?.every((cure) => text?.includes(cure))
      for (const note of isRepeated ? [text] : [warning, text]) if (note) output.output += `\n\n${note}`
    },
  }
}
