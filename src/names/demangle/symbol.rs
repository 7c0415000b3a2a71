//! Picks the demangler for a symbol.

use super::node;
use super::parser::Parser;

/// Whether `symbol` is mangled as C++ or Rust would. A demangler alone would also read a C function
/// `f` as the type `float`.
pub(crate) fn is_mangled(symbol: &str) -> bool {
    symbol.starts_with("_Z") || symbol.starts_with("_R")
}

/// The readable form of a C++ or Rust symbol. Any other name comes back as it is.
pub(crate) fn demangle(symbol: &str) -> String {
    let name = symbol.split_once('@').map_or(symbol, |(name, _version)| name);
    if !is_mangled(name) {
        return name.to_owned();
    }
    let rust = || addr2line::demangle(name, gimli::DW_LANG_Rust).filter(|_| is_rust(name));
    rust()
        .or_else(|| node::print(&*Parser::new(name).symbol()?))
        .or_else(|| addr2line::demangle(name, gimli::DW_LANG_C_plus_plus))
        .unwrap_or_else(|| name.to_owned())
}

/// Rust's older scheme borrows that of C++, and ends each name in a hash.
fn is_rust(name: &str) -> bool {
    name.starts_with("_R")
        || name.rsplit_once("17h").is_some_and(|(_, hash)| hash.as_bytes().get(16) == Some(&b'E'))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn names_read_as_llvm_spells_them() {
        for (mangled, name) in [
            ("main", "main"),
            ("dlopen@@GLIBC_2.34", "dlopen"),
            ("_Z4scani.cold", "scan(int) (.cold)"),
            ("_ZSt10_ConstructIdJEEvPT_DpOT0_", "void std::_Construct<double>(double*)"),
            ("_Z1fIJRicEEvDpOT_", "void f<int&, char>(int&, char&&)"),
            ("_ZZ4mainENKUliE0_clEi", "main::'lambda0'(int)::operator()(int) const"),
            ("_Z1fPFviERA3_KcM1AKFivE", "f(void (*)(int), char const (&) [3], int (A::*)() const)"),
            ("_Z1fIiEDTplfp_Li1EET_", "decltype(fp + 1) f<int>(int)"),
            ("_ZN1AcvT_IiEEv", "A::operator int<int>()"),
            ("_ZN4pool5claim17hfc985adc823ff495E", "pool::claim"),
            ("_RNvCs1234_4pool5claim", "pool::claim"),
            ("_Z!", "_Z!"),
        ] {
            assert_eq!(demangle(mangled), name);
        }
    }

    #[test]
    fn a_name_that_nests_without_end_stays_mangled() {
        let deep = format!("_Z1f{}i", "P".repeat(100_000));
        assert_eq!(demangle(&deep), deep);
        assert!(node::print(&Parser::new("_ZN1AcvT_IS1_EEv").symbol().unwrap()).is_none());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..<_>::default() })]

        #[test]
        fn any_text_gives_some_name(
            name in "_Z(N|E|I|J|X|L|Z|F|S_|S0_|T_|Dp|DT|sr|cv|Ul|C1|1a|i|v|P|R|K|A1_|_|9|é){1,24}"
        ) {
            prop_assert!(!demangle(&name).is_empty());
        }
    }
}
