//! The README's examples.

#[apply(test!)]
fn the_console_examples_print_what_they_show() {
    trycmd::TestCases::new().env("COLUMNS", "100").case("README.md");
}
