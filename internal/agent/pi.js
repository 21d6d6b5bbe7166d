// The extension that fits pi to a call: our prompts word for word, and a tool to answer with.
import { readFileSync } from "node:fs";

/** @type {{system: string, prompt: string, schema: object, captions: string[], patience: number}} */
const task = JSON.parse(readFileSync("/sandbox/call/task.json", "utf8"));

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function (pi) {
  // A prompt given by flag would have the working folder added to it.
  pi.on("before_agent_start", () => ({ systemPrompt: task.system }));

  // pi lists the pictures' files and then attaches them all. Put each after its caption.
  pi.on("context", ({ messages }) => {
    const content = messages[0].role === "user" ? messages[0].content : "";
    const images = Array.isArray(content) ? content.filter((part) => part.type === "image") : [];
    if (images.length === 0 || images.length !== task.captions.length) return;
    const captioned = images.flatMap((image, i) => [{ type: "text", text: task.captions[i] }, image]);
    return { messages: [{ ...messages[0], content: [{ type: "text", text: task.prompt }, ...captioned] }, ...messages.slice(1)] };
  });

  pi.registerTool({
    name: "answer",
    label: "answer",
    description: "Give your answer. Call this once, as your last step.",
    parameters: task.schema,
    execute: async () => ({ content: [{ type: "text", text: "Received." }], details: {}, terminate: true }),
  });

  // pi would wait for ever on a command that never ends, such as a server.
  pi.on("tool_call", (event) => {
    if (event.toolName === "bash") event.input.timeout ??= task.patience;
  });

  // One more turn costs far less than the second call that an agent gets for ending in prose.
  let prose = false, reminded = false;
  pi.on("message_end", ({ message }) => {
    if (message.role !== "assistant") return;
    prose = message.stopReason === "stop" && !message.content.some((part) => part.type === "text" && /^\s*(```|\{)/.test(part.text));
  });
  pi.on("agent_before_settle", ({ entries }) => {
    if (!prose || reminded) return;
    reminded = true;
    const content = "Now give your answer with the answer tool.";
    return { entries: [...entries, { type: "custom_message", customType: "reminder", content, display: false }], continue: true };
  });

  // pi would let a model slip for as long as the budget lasts.
  let slips = 0;
  pi.on("tool_execution_end", (event, context) => {
    if (event.toolName === "answer" && event.isError && ++slips === 2) context.abort();
  });
}
