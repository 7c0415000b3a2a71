//! The HTML page, in headless Chromium.

use serde_json::json;

use super::assert_inert;
use super::browser::Browser;
use super::logs::{self, HOSTILE, TRIAGE};

const VISIBLE: &str = "[...document.querySelectorAll('details')].filter(d => d.checkVisibility())";

/// The least contrast of any text against what lies behind it, as WCAG measures it.
const LEAST_CONTRAST: &str = "{
    const canvas = new OffscreenCanvas(1, 1).getContext('2d');
    const light = (colour) => {
        canvas.fillStyle = colour;
        canvas.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((c) => c / 255)
            .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = (node) => {
        const colour = getComputedStyle(node).backgroundColor;
        return colour === 'rgba(0, 0, 0, 0)' ? behind(node.parentElement) : colour;
    };
    const shown = [...document.body.querySelectorAll('*')].filter((node) => node.innerText);
    const ratios = shown.map((node) => light(getComputedStyle(node).color) / light(behind(node)));
    Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)))
}";

fn assert_shows(browser: &mut Browser, verdicts: &[&str]) {
    assert_eq!(browser.eval(&format!("{VISIBLE}.map(d => d.dataset.verdict)")), json!(verdicts));
}

fn texts(browser: &mut Browser, selector: &str) -> serde_json::Value {
    browser.eval(&format!("[...document.querySelectorAll('{selector}')].map(e => e.textContent)"))
}

/// One test, since Chromium takes longer to start than any of these to run.
#[apply(test!)]
#[needs("chromium")]
fn the_page_works_in_a_browser() {
    let mut browser = Browser::start();
    let page = logs::with(&logs::ctest()).rendered(TRIAGE, "html");
    for check in [
        shows_the_parts,
        says_what_to_do,
        filters_by_keyboard,
        moves_by_keyboard,
        opens_all_and_copies,
        follows_links_and_history,
        reads_in_both_schemes,
    ] {
        browser.open(&page);
        check(&mut browser);
    }
    filters_by_the_baseline(&mut browser);
    keeps_hostile_text_as_text(&mut browser);
    holds_two_thousand_findings(&mut browser);
}

fn shows_the_parts(browser: &mut Browser) {
    assert_eq!(texts(browser, "#leaks td:last-child"), json!(["3.2 KiB", "400 bytes"]));
    assert_eq!(texts(browser, "#leaks th")[1], "your project");
    assert_eq!(texts(browser, ".map .marked.dead"), json!(["fd"]));
    assert_eq!(texts(browser, ".map [role=img] i").as_array().unwrap().len(), 32);
    assert!(texts(browser, ".excerpt").to_string().contains("READ of size 4"));
    let colours = "new Set(['project', 'vendor', 'system'].map((owner) =>
        getComputedStyle(document.querySelector(`.stack .${owner} b`)).color)).size";
    assert_eq!(browser.eval(colours), 3);
}

fn says_what_to_do(browser: &mut Browser) {
    let closed_rows = "[...document.querySelectorAll('summary')].map((row) =>
        ['.where', '.next'].every((part) => row.querySelector(part).innerText.trim() !== '')
        && row.getBoundingClientRect().bottom < innerHeight)";
    assert_eq!(browser.eval(closed_rows), json!([true, true, true, true, true]));
    let marked = texts(browser, "details:first-of-type .excerpt mark").to_string();
    for (part, is_marked) in
        [("queue.c:14:10", true), ("close_drain.c:7", true), ("queue_test.c", false)]
    {
        assert_eq!(marked.contains(part), is_marked, "{part} in {marked}");
    }
}

fn opens_all_and_copies(browser: &mut Browser) {
    let open = format!("{VISIBLE}.filter(d => d.open).length");
    browser.click("#open-all");
    assert_eq!(
        (browser.eval(&open), texts(browser, "#open-all")),
        (json!(5), json!(["Close all"]))
    );
    browser.click(".vendor-leak .fix .copy");
    browser.wait_for("document.querySelector('.vendor-leak .fix .copy').textContent == 'Copied'");
    browser.click("#search");
    browser.paste();
    let pasted = browser.eval("document.querySelector('#search').value");
    assert_eq!(pasted, "sanlog suppress build.log --project-root /ci/app -o lsan.supp");
}

fn follows_links_and_history(browser: &mut Browser) {
    let agree = "[...document.querySelectorAll('details')].every((card) => card.checkVisibility()
        == document.querySelector(`[name=verdict][value=${card.dataset.verdict}]`).checked)";
    browser.click("[value=user-bug]");
    assert_shows(browser, &["toolchain-mismatch", "vendor-leak"]);
    browser.eval("location.hash = document.querySelector('details').id");
    browser.wait_for("document.querySelector('details').open");
    assert_eq!(browser.eval(&format!("[{VISIBLE}.length, {agree}]")), json!([5, true]));

    browser.click("[value=vendor-leak]");
    browser.eval("history.back()");
    browser.wait_for(&format!("location.hash == '' && {agree}"));
    browser.click("[value=toolchain-mismatch]");
    browser.leave_and_come_back();
    browser.wait_for(agree);
}

fn filters_by_the_baseline(browser: &mut Browser) {
    let (scratch, args) = logs::against_baseline();
    browser.open(&scratch.rendered(&args, "html"));
    let shown = format!("{VISIBLE}.map(d => d.dataset.novelty)");
    assert_eq!(browser.eval(&shown), json!(["new", "known", "gone"]));
    browser.click("[name=novelty][value=known]");
    assert_eq!(browser.eval(&shown), json!(["new", "gone"]));
}

fn filters_by_keyboard(browser: &mut Browser) {
    browser.write("/QUEUE_close drain");
    assert_shows(browser, &["user-bug"]);
    assert_eq!(texts(browser, "#shown"), json!(["1 of 5 shown"]));
    browser.press("Escape");

    // The first test by name is gpu_copy.
    browser.press("Tab");
    browser.press("ArrowDown");
    assert_shows(browser, &["vendor-leak"]);
    browser.eval("document.querySelector('#test').value = ''");

    browser.press("Tab");
    browser.press(" ");
    assert_shows(browser, &["toolchain-mismatch", "vendor-leak"]);
}

fn moves_by_keyboard(browser: &mut Browser) {
    browser.write("jjjk");
    browser.press("Enter");
    let open = browser.eval(&format!("{VISIBLE}.map(d => d.open)"));
    assert_eq!(open, json!([false, true, false, false, false]));
}

fn reads_in_both_schemes(browser: &mut Browser) {
    browser.eval(&format!("{VISIBLE}.forEach(d => d.open = true)"));
    let [light, dark] = ["light", "dark"].map(|scheme| {
        browser.prefer(scheme);
        let contrast = browser.eval(LEAST_CONTRAST).as_f64().unwrap();
        assert!(contrast >= 4.5, "{contrast} in {scheme}");
        browser.eval("getComputedStyle(document.body).backgroundColor")
    });
    assert_ne!(light, dark);
}

fn keeps_hostile_text_as_text(browser: &mut Browser) {
    let page = logs::hostile().rendered(HOSTILE, "html");
    assert_inert(&page);
    browser.open(&page);
    let counts = "['script', 'img', 'main > details', '[onerror]']
        .map((selector) => document.querySelectorAll(selector).length)";
    assert_eq!(browser.eval(counts), json!([1, 0, 5, 0]));
    assert_eq!(browser.eval("typeof pwned"), "undefined");
    assert!(texts(browser, ".what")[0].as_str().unwrap().contains("<script>pwned=1</script>"));
}

fn holds_two_thousand_findings(browser: &mut Browser) {
    browser.open(&logs::with(&logs::many(2000)).rendered(TRIAGE, "html"));
    assert_eq!(browser.eval(&format!("{VISIBLE}.length")), 2000);
    browser.write("/step_1999");
    browser.press("Enter");
    assert_shows(browser, &["user-bug"]);
    let focused = browser.eval("document.activeElement.innerText").to_string();
    assert!(focused.contains("close_step1999.c"), "{focused}");
}
