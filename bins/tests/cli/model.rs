//! A scripted chat-completions server on loopback, shared by all tests.
//!
//! The model `down` always fails, `busy` fails twice for each prompt, `locked` refuses the key and
//! repeats it, and `echo` repeats the request. Any other answers by `testdata/model-script.ndjson`.

use std::{
    collections::HashMap,
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{LazyLock, Mutex},
    thread,
};

use serde_json::{Value, json};

use crate::shell::{records, root};

pub static URL: LazyLock<String> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    thread::spawn(move || {
        listener.incoming().flatten().for_each(|stream| _ = thread::spawn(|| serve(stream)))
    });
    url
});

fn serve(mut stream: TcpStream) {
    let mut reader = BufReader::new(&stream);
    let head: Vec<_> =
        reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| {
        head.iter()
            .find_map(|line| {
                line.split_once(": ").filter(|(key, _)| key.eq_ignore_ascii_case(name))
            })
            .map_or("", |(_, value)| value)
    };
    let body = reader.take(header("content-length").parse().unwrap());
    let (status, body) = respond(&serde_json::from_reader(body).unwrap(), header("authorization"));
    let body = body.to_string();
    write!(
        stream,
        "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
    .ok();
}

fn respond(request: &Value, authorization: &str) -> (u16, Value) {
    static TRIES: LazyLock<Mutex<HashMap<String, u32>>> = LazyLock::new(Mutex::default);
    let prompt = request["messages"][0]["content"].as_str().unwrap_or_default();
    let failure = |status, message: &str| (status, json!({"error": {"message": message}}));
    let reply = match request["model"].as_str().unwrap() {
        "down" => return failure(503, "No provider"),
        "locked" => return failure(401, &format!("Unknown key: {authorization}")),
        "busy"
            if *TRIES
                .lock()
                .unwrap()
                .entry(prompt.into())
                .and_modify(|tries| *tries += 1)
                .or_default()
                < 2 =>
        {
            return failure(429, "Slow down");
        }
        "echo" | "busy" => json!(request.to_string()),
        _ => {
            let fits = |rule: &Value| {
                rule["if"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .all(|words| prompt.contains(words.as_str().unwrap()))
            };
            let script =
                records(&fs::read_to_string(root().join("testdata/model-script.ndjson")).unwrap());
            script.into_iter().find(fits).unwrap_or_default()["reply"].clone()
        }
    };
    (
        200,
        json!({"model": request["model"], "choices": [{"message": {"content": reply}, "finish_reason": "stop"}]}),
    )
}
