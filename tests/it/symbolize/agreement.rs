//! Compares whole stacks with llvm-symbolizer's, over all the code of a template-heavy program.

use crate::common::Scratch;

const SOURCE: &str = r#"
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>
int main(int count, char **words) {
  std::map<std::string, std::shared_ptr<std::vector<int>>> index;
  std::vector<std::function<int(int)>> steps{[&](int n) { return n + count; }};
  for (int i = 0; i < count; i++) index.emplace(words[i], std::make_shared<std::vector<int>>(i, i));
  for (auto &entry : index)
    std::sort(entry.second->begin(), entry.second->end(), [&](auto a, auto b) { return steps[0](a) < b; });
  return index.size();
}
"#;

#[apply(test!)]
#[each(compiler = "g++", "$CLANGXX")]
#[needs(
    clang_since(16, "for a demangler that writes >> without a space"),
    compiler,
    "$LLVM_BIN/llvm-symbolizer",
    "objdump",
    "awk"
)]
fn calls_resolve_as_llvm_symbolizer_resolves_them(compiler: &str) {
    let dir = Scratch::new();
    dir.write("app.cpp", SOURCE);
    dir.build(&format!(
        r#"{compiler} -O2 -g app.cpp -o app
        objdump -d -j .text app | awk '/\tcall/ {{ sub(":", "", $1); print "0x" $1 }}' > calls
        $LLVM_BIN/llvm-symbolizer --obj=app < calls > theirs
        sed 's/.*/#0 0x1  (app+&)\n/' calls | $SANLOG symbolize > ours"#
    ));
    let (ours, theirs) = (dir.read("ours"), dir.read("theirs"));
    let mut compared = 0;
    for (ours, theirs) in ours.split("\n\n").zip(theirs.split("\n\n")) {
        // The start-up code has no lines.
        if ours.contains("(app+") {
            assert!(theirs.ends_with(":0:0"), "{ours}\n{theirs}");
            continue;
        }
        let theirs: Vec<_> = theirs.lines().collect();
        assert_eq!(ours.lines().count() * 2, theirs.len(), "{ours}");
        for (number, (ours, theirs)) in ours.lines().zip(theirs.chunks(2)).enumerate() {
            // A report shows neither a line 0 nor a column in it.
            let place = theirs[1].split(":0").next().unwrap();
            // LLVM leaves some of GCC's names mangled.
            if theirs[0].starts_with("_Z") {
                assert!(ours.ends_with(place) && !ours.contains(" in _Z"), "{ours}");
            } else {
                assert_eq!(ours, format!("#{number} 0x1 in {} {place}", theirs[0]));
            }
            compared += 1;
        }
    }
    assert!(compared > 200, "{compiler}: {compared}");
}
