//! A local server that answers as an LLM would, from a script.
//!
//! It speaks OpenAI's chat completions and Anthropic's messages, and turns away what their docs say that they would.
//! It runs on threads of its own, so that a test needs no runtime.

mod answer;
mod http;
mod schema;
mod seen;

use std::{
    io,
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread::{self, JoinHandle},
};

pub use crate::{
    answer::Answer,
    seen::{Api, Seen, residue_questions},
};
use crate::{answer::Delivery, http::Request};

/// Stops when dropped.
pub struct Scripted {
    address: SocketAddr,
    state: Arc<State>,
    listener: Option<JoinHandle<()>>,
}

type Script = Box<dyn FnMut(&Seen) -> Answer + Send>;

struct State {
    script: Mutex<Script>,
    seen: Mutex<Vec<Seen>>,
    rejected: Mutex<Vec<String>>,
    in_hand: AtomicUsize,
    most_in_hand: AtomicUsize,
    stopped: AtomicBool,
}

impl Scripted {
    /// The script is called for one request at a time. If it panics, so does the test when the server is dropped.
    pub fn start(script: impl FnMut(&Seen) -> Answer + Send + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free port");
        let address = listener.local_addr().expect("a bound socket has an address");
        let state = Arc::new(State {
            script: Mutex::new(Box::new(script)),
            seen: Mutex::default(),
            rejected: Mutex::default(),
            in_hand: AtomicUsize::default(),
            most_in_hand: AtomicUsize::default(),
            stopped: AtomicBool::default(),
        });
        let shared = state.clone();
        let listener = thread::spawn(move || {
            for stream in listener.incoming().take_while(|_| !shared.stopped.load(SeqCst)).flatten() {
                let state = shared.clone();
                thread::spawn(move || state.serve(&stream));
            }
        });
        Self { address, state, listener: Some(listener) }
    }

    /// Gives these answers in order, and the last from then on.
    pub fn in_turn(answers: impl IntoIterator<Item = Answer, IntoIter: Send + 'static>) -> Self {
        let mut answers = answers.into_iter();
        let mut last = Answer::empty();
        Self::start(move |_| {
            last = answers.next().unwrap_or_else(|| last.clone());
            last.clone()
        })
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// The requests that reached the script, in order.
    pub fn seen(&self) -> Vec<Seen> {
        self.state.seen.lock().unwrap().clone()
    }

    /// Why each of the others did not.
    pub fn rejected(&self) -> Vec<String> {
        self.state.rejected.lock().unwrap().clone()
    }

    /// The most requests that have awaited their answers at one time.
    pub fn most_at_once(&self) -> usize {
        self.state.most_in_hand.load(SeqCst)
    }
}

impl Drop for Scripted {
    fn drop(&mut self) {
        self.state.stopped.store(true, SeqCst);
        // The listener looks at the flag when it next accepts.
        if let (Ok(_), Some(listener)) = (TcpStream::connect(self.address), self.listener.take()) {
            let _ = listener.join();
        }
        assert!(thread::panicking() || !self.state.script.is_poisoned(), "the script panicked");
    }
}

impl State {
    fn serve(&self, stream: &TcpStream) -> io::Result<()> {
        let request = Request::read(stream)?;
        let Some(api) = Api::served_at(&request) else {
            self.rejected.lock().unwrap().push(format!("there is no {} {}", request.method, request.target));
            return http::respond(stream, 404, &[], "Not Found");
        };
        self.most_in_hand.fetch_max(self.in_hand.fetch_add(1, SeqCst) + 1, SeqCst);
        let (answer, seen) = match Seen::check(api, request) {
            Ok(seen) => {
                let mut script = self.script.lock().unwrap_or_else(PoisonError::into_inner);
                self.seen.lock().unwrap().push(seen.clone());
                (script(&seen), Some(seen))
            }
            Err((status, why)) => {
                eprintln!("the scripted server rejects a request: {why}");
                self.rejected.lock().unwrap().push(why.clone());
                (Answer::error(status, &why), None)
            }
        };
        thread::sleep(answer.delay);
        let delivery = answer.delivery(api, seen.as_ref());
        if matches!(delivery, Delivery::Hang) {
            http::hold(stream, || self.stopped.load(SeqCst));
        }
        self.in_hand.fetch_sub(1, SeqCst);
        match delivery {
            Delivery::Respond(status, body) => http::respond(stream, status, &answer.headers, &body),
            Delivery::Hang | Delivery::HangUp => Ok(()),
        }
    }
}
