import type { ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import rehypeHighlight from "rehype-highlight";
import remarkGfm from "remark-gfm";

// Parsing is slow on long or crafted text, and runs again at every chunk.
const MAX_PARSED_LENGTH = 32 * 1024;

const COMPONENTS: Components = {
  // A plain anchor, which is not in the palette: a link that a model wrote must not pass for a command.
  a: ({ href, children }) =>
    href ? (
      <a href={href} title={href} target="_blank" rel="noopener noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  // Loading an image would send its address, and whatever a model wrote into it, to another host.
  img: ({ alt }) => <span className="text-muted">[image{alt && `: ${alt}`}]</span>,
  input: ({ checked }) => <span>{checked ? "☑" : "☐"}</span>,
};

/** Raw HTML stays text, and the library drops addresses such as `javascript:`. */
export function Markdown({ text }: { text: string }): ReactNode {
  if (text.length > MAX_PARSED_LENGTH) return <p className="wrap-anywhere whitespace-pre-wrap">{text}</p>;
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm]} rehypePlugins={[rehypeHighlight]} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
}
