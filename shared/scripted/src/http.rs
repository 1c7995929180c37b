//! As little HTTP as will do: one request a connection. A framework would not let a script hang up.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, BufReader, ErrorKind, Read, Write},
    net::TcpStream,
    time::Duration,
};

pub struct Request {
    pub method: String,
    pub target: String,
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn read(stream: &TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);
        let head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let head: Vec<String> = head.collect();
        let (start, fields) = head.split_first().ok_or(ErrorKind::UnexpectedEof)?;
        let [method, target, _version] = start.split(' ').collect::<Vec<_>>()[..] else {
            return Err(ErrorKind::InvalidData.into());
        };
        let fields = fields.iter().filter_map(|field| field.split_once(':'));
        let headers: BTreeMap<_, _> =
            fields.map(|(name, value)| (name.to_lowercase(), value.trim().to_owned())).collect();
        let mut body = vec![0; headers.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0)];
        reader.read_exact(&mut body)?;
        Ok(Self { method: method.into(), target: target.into(), headers, body })
    }
}

/// The body ends where the connection does, unless `headers` give a length.
pub fn respond(mut stream: &TcpStream, status: u16, headers: &[(String, String)], body: &str) -> io::Result<()> {
    let mut head = format!("HTTP/1.1 {status} Scripted\r\ncontent-type: application/json\r\nconnection: close\r\n");
    head.extend(headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
    stream.write_all(format!("{head}\r\n{body}").as_bytes())
}

/// Says nothing until the client gives up.
pub fn hold(mut stream: &TcpStream, stopped: impl Fn() -> bool) {
    let _ = stream.set_read_timeout(Some(Duration::from_millis(50)));
    let silent = |error: io::Error| matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut);
    while !stopped() && stream.read(&mut [0]).is_err_and(silent) {}
}
