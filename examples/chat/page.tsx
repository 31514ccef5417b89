import { generateId, getToolName, isToolUIPart, type UIMessage } from "ai";
import { usePausableChat } from "pausepoint/sdk/ai/react";
import { useEffect, useRef, useState } from "react";
import { createRoot } from "react-dom/client";

/** The tab keeps the chat over a reload. A real application keeps it in its database. */
const saved: { id: string; messages: UIMessage[] } = JSON.parse(sessionStorage.getItem("chat") ?? "null") ?? {
  id: generateId(),
  messages: [],
};

function Part({ part }: { part: UIMessage["parts"][number] }) {
  if (part.type === "text") return <p>{part.text}</p>;
  if (!isToolUIPart(part)) return null;
  const outcome = part.state === "output-available" ? String(part.output) : (part.errorText ?? "no result yet");
  return (
    <p className="tool">
      {getToolName(part)}: {outcome}
    </p>
  );
}

function Chat() {
  const chat = usePausableChat({ ...saved, resume: true });
  const { id, messages, error } = chat;
  const [text, setText] = useState("");
  const form = useRef<HTMLFormElement>(null);
  const isBusy = chat.status === "submitted" || chat.status === "streaming";
  useEffect(() => {
    sessionStorage.setItem("chat", JSON.stringify({ id, messages }));
    form.current?.scrollIntoView({ block: "nearest" });
  }, [id, messages]);

  return (
    <main>
      <h1>Help desk</h1>
      {messages.length === 0 && <p>Ask about delivery, or say “Please refund A-1”.</p>}
      {messages
        .filter(({ parts }) => parts.length > 0)
        .map((message) => (
          <article key={message.id} className={message.role} aria-label={message.role === "user" ? "You" : "Assistant"}>
            {message.parts.map((part, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: a part has no id
              <Part key={index} part={part} />
            ))}
          </article>
        ))}
      <p role="status" className={chat.isPaused || chat.isInDoubt ? "held" : undefined}>
        {chat.isPaused
          ? "The assistant is paused. Its answer will go on when an operator resumes it."
          : chat.isInDoubt
            ? "An operator has stopped the assistant, but its last action may still go through."
            : isBusy && "Answering…"}
      </p>
      {error && (
        <p role="alert" className="held">
          {error.message}{" "}
          <button type="button" onClick={() => void chat.regenerate()}>
            Try again
          </button>
        </p>
      )}
      <form
        ref={form}
        onSubmit={(event) => {
          event.preventDefault();
          void chat.sendMessage({ text });
          setText("");
        }}
      >
        <input
          aria-label="Message"
          placeholder="Your message"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <button type="submit" disabled={isBusy || text.trim() === ""}>
          Send
        </button>
      </form>
    </main>
  );
}

createRoot(document.getElementById("root") as HTMLElement).render(<Chat />);
