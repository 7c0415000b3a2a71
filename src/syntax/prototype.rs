//! A function's type, as far as it shows what can cross a call.

/// What a type comes to, once typedefs and pointers are taken away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Base {
    Void,
    /// An integer that may be a handle.
    Integer,
    /// A truth value, an enumeration or a real number.
    Plain,
    Character,
    /// A struct or class whose members the headers keep to themselves.
    Opaque,
    /// One whose members they show.
    Open,
    Function,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Type {
    pub(crate) base: Base,
    /// The name of the struct, or of the integer's typedef. It is empty for a built-in type.
    pub(crate) name: String,
    /// Its pointers and references.
    pub(crate) stars: usize,
    /// Whether what its outermost pointer points to is constant.
    pub(crate) is_const: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Prototype {
    pub(crate) result: Type,
    pub(crate) parameters: Vec<Type>,
    pub(crate) is_variadic: bool,
}

impl Type {
    pub(super) fn of(base: Base, name: &str) -> Self {
        Self { base, name: name.to_owned(), stars: 0, is_const: false }
    }

    /// Whether a value of it can be or hold the address of a block.
    pub(crate) fn may_point(&self) -> bool {
        self.stars > 0 || self.is_aggregate()
    }

    pub(crate) fn is_aggregate(&self) -> bool {
        self.stars == 0 && matches!(self.base, Base::Opaque | Base::Open | Base::Unknown)
    }

    pub(crate) fn is_integer(&self) -> bool {
        (self.base, self.stars) == (Base::Integer, 0)
    }

    /// Whether it is `void *`.
    pub(crate) fn is_untyped(&self) -> bool {
        (self.base, self.stars, &*self.name) == (Base::Void, 1, "")
    }

    /// For a parameter through which a function can give a value, that value's type.
    pub(crate) fn given(&self) -> Option<Self> {
        let stars = self.stars.checked_sub(1).filter(|_| !self.is_const)?;
        let given = Self { stars, ..self.clone() };
        (stars > 0 || matches!(self.base, Base::Integer | Base::Open)).then_some(given)
    }
}

impl Prototype {
    /// The types of its result and of what it can write through its parameters.
    pub(crate) fn gives(&self) -> impl Iterator<Item = Type> {
        let result = Some(self.result.clone()).filter(|it| it.may_point() || it.is_integer());
        result.into_iter().chain(self.parameters.iter().filter_map(Type::given))
    }

    /// Whether no value, callback or memory of the caller's can get anything from it.
    pub(crate) fn hands_nothing(&self) -> bool {
        let is_input = |it: &Type| match (it.base, it.stars) {
            (Base::Void | Base::Integer | Base::Plain | Base::Character, 0) => true,
            (Base::Integer | Base::Plain | Base::Character, 1) => it.is_const,
            _ => false,
        };
        !self.result.may_point() && !self.is_variadic && self.parameters.iter().all(is_input)
    }
}
