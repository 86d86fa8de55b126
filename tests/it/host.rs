//! What a program sees of its process: standard input, signals, and the services that jvmem lacks.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};

use crate::support::{compile, jvmem, run};

/// Compiles a class `Main` whose `main` has this body.
fn program(body: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("Main.java");
    let text = format!("public class Main {{ public static void main(String[] args) throws Exception {{ {body} }} }}");
    std::fs::write(&source, text).unwrap();
    compile(&[source], ".", folder.path());
    folder
}

#[test]
#[ignore = "needs a JDK"]
fn a_signal_runs_the_hooks_of_a_program_that_waits_for_input() {
    let folder = program(
        r#"Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        while (true) System.out.println((char) System.in.read());"#,
    );
    // Not SIGINT, which a job in the background is told to ignore.
    for machine in ["-Xint", "--checked"] {
        let mut command = jvmem(["run", machine, "Main"]);
        let mut child = command.current_dir(&folder).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        let mut text = String::new();
        input.write_all(b"x").unwrap();
        output.read_line(&mut text).unwrap();
        assert!(Command::new("sh").args(["-c", &format!("kill {}", child.id())]).status().unwrap().success());
        output.read_to_string(&mut text).unwrap();
        assert_eq!((child.wait().unwrap().code(), &*text), (Some(143), "x\nhook\n"), "{machine}");
    }
}

#[test]
#[ignore = "needs a JDK"]
fn sockets_and_processes_fail_with_a_message_that_says_why() {
    let folder = program(
        r#"for (var attempt : java.util.List.<java.util.concurrent.Callable<Object>>of(
                java.nio.channels.SocketChannel::open, java.nio.channels.ServerSocketChannel::open,
                java.nio.channels.DatagramChannel::open, () -> new java.net.Socket().getTcpNoDelay(),
                () -> java.net.InetAddress.getByName("name.invalid"), () -> new ProcessBuilder("true").start())) {
            try { attempt.call(); } catch (java.io.IOException e) { System.out.println(e.getMessage()); }
        }"#,
    );
    let ran = run(jvmem(["run", "Main"]).current_dir(&folder));
    assert_eq!(ran.stdout.lines().filter(|line| line.contains("jvmem does not support")).count(), 6, "{ran:?}");
}
