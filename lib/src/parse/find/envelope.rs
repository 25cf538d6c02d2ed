//! The answers inside a provider's response: OpenAI's chat completions and responses, and
//! Anthropic's messages. Text and tool arguments are read, never reasoning or refusals.

use crate::parse::{json::Node, schema::Schema};

/// The stop reasons that mean that the answer was cut short.
const CUT_SHORT: [&str; 4] =
    ["length", "max_tokens", "model_context_window_exceeded", "content_filter"];

pub struct Content {
    pub text: String,
    /// Whether a token limit ended it.
    pub cut: bool,
}

/// Whether a provider's stop reason means that the answer was cut short.
pub fn is_cut_short(reason: &str) -> bool {
    CUT_SHORT.contains(&reason)
}

fn text<'a>(node: &'a Node<'_>, key: &str) -> Option<&'a str> {
    node.get(key)?.words()
}

/// `None` when the value is no envelope.
pub fn open(node: &Node<'_>, schema: &Schema) -> Option<Vec<Content>> {
    // An answer may itself have a `role` or `choices`.
    let mut required =
        schema.root().properties.iter().filter(|property| property.required).peekable();
    if required.peek().is_some()
        && required.all(|property| node.get(&property.name).is_some())
        && node.get("usage").is_none()
    {
        return None;
    }
    let items = |key| node.get(key).map_or(&[][..], Node::items);
    let mut contents = Vec::new();
    if items("choices")
        .iter()
        .any(|choice| choice.get("message").or(choice.get("finish_reason")).is_some())
    {
        for choice in items("choices") {
            let cut = text(choice, "finish_reason").is_some_and(is_cut_short);
            contents
                .extend(read(std::slice::from_ref(choice.get("message").unwrap_or(choice)), cut));
        }
    } else if text(node, "object") == Some("response")
        || items("output").iter().any(|item| text(item, "type") == Some("message"))
    {
        contents = read(items("output"), text(node, "status") == Some("incomplete"));
    } else if text(node, "role") == Some("assistant")
        || text(node, "type") == Some("message")
        || node.get("stop_reason").is_some()
    {
        contents =
            read(std::slice::from_ref(node), text(node, "stop_reason").is_some_and(is_cut_short));
    } else if node
        .items()
        .iter()
        .any(|block| matches!(text(block, "type"), Some("text" | "thinking" | "tool_use")))
        && !schema.is_one_list()
    {
        contents = read(node.items(), false);
    } else {
        return None;
    }
    Some(contents)
}

/// The text of some messages or blocks as one content, then each tool call's arguments.
fn read(blocks: &[Node<'_>], cut: bool) -> Vec<Content> {
    let (mut prose, mut calls) = (String::new(), Vec::new());
    blocks.iter().for_each(|block| gather(block, &mut prose, &mut calls));
    let mut contents: Vec<_> =
        [prose].into_iter().chain(calls).map(|text| Content { text, cut: false }).collect();
    contents.last_mut().into_iter().for_each(|last| last.cut = cut);
    contents
}

fn gather(block: &Node<'_>, prose: &mut String, calls: &mut Vec<String>) {
    if matches!(
        text(block, "type"),
        Some("thinking" | "redacted_thinking" | "reasoning" | "refusal" | "server_tool_use")
    ) || text(block, "type").is_some_and(|kind| kind.ends_with("_result"))
    {
        return;
    }
    if let Some(words) = text(block, "text").or(text(block, "content")) {
        // Citations split a sentence into blocks; any other block starts a line.
        let in_a_number = prose.ends_with(|c: char| c.is_ascii_digit())
            && words.starts_with(|c: char| c.is_ascii_digit());
        let continues = in_a_number
            || prose.is_empty()
            || prose.ends_with([' ', '\n'])
            || words.starts_with([' ', '\n', '.', ',']);
        prose.extend((!continues).then_some('\n'));
        *prose += words;
    }
    if let Some(arguments) = block.get("arguments").or(block.get("input")) {
        calls.push(arguments.words().map_or_else(|| arguments.to_json(), String::from));
    }
    let lists = ["content", "tool_calls"]
        .into_iter()
        .filter_map(|key| block.get(key))
        .flat_map(Node::items);
    lists
        .chain(block.get("function"))
        .chain(block.get("function_call"))
        .for_each(|inner| gather(inner, prose, calls));
}
