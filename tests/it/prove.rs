//! Whose leak it is, in a library that no entry knows.

mod at_hand;
mod gpu;
mod reruns;
mod rules;
mod traces;

use serde_json::Value;

use crate::common::{Scratch, json, text};

const ASAN: &str = "gcc -fsanitize=address";

/// The repository `project` with its program `app`, and a stripped library in `opt` beside it.
fn project(compiler: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("opt/include/kit.h", include_str!("prove/kit.h"));
    scratch.write("opt/kit.c", include_str!("prove/kit.c"));
    scratch.write("project/app.c", include_str!("prove/app.c"));
    scratch.build(&format!(
        r#"opt=$PWD/opt; mkdir opt/lib
        gcc -O1 -s -shared -fPIC -I$opt/include opt/kit.c -o $opt/lib/libkit.so
        gcc -O1 -s -shared -fPIC -I$opt/include opt/kit.c -o $opt/lib/libplug.so -Wl,-Bsymbolic
        cd project; git init -q; git add app.c
        {compiler} -g -I$opt/include -DPLUG_IN="\"$opt/lib/libplug.so\"" $PWD/app.c -o app \
            -L$opt/lib -lkit -Wl,-rpath,$opt/lib"#
    ));
    scratch
}

/// What `script` prints in the project, where `sanlog` is the binary.
fn say(scratch: &Scratch, script: &str) -> String {
    text(&scratch.shell(&format!("sanlog() {{ \"$SANLOG\" \"$@\"; }}; cd project; {script}")))
}

/// The result of `sanlog COMMAND --format json ARGUMENTS` in the project.
fn result(scratch: &Scratch, command: &str, arguments: &str) -> Value {
    json(&scratch.shell(&format!("cd project; \"$SANLOG\" {command} --format json {arguments}")))
}

fn findings(result: &Value) -> &[Value] {
    result["findings"].as_array().unwrap()
}

fn verdicts(result: &Value) -> Vec<&str> {
    findings(result).iter().map(|it| it["verdict"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_says(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "no {part:?} in: {text}");
}
