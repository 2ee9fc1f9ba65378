//! The tokens of Troth text.

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub starts_line: bool,
    /// A `///` comment lies between this token and the one before.
    pub documented: bool,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Item and clause words are names too.
    Name,
    Whole,
    /// A number with a point or an exponent.
    Fraction,
    /// `"text"`
    Text,
    /// `"text${`
    TextHead,
    /// `}text${`
    TextMiddle,
    /// `}text"`
    TextTail,

    And,
    Assert,
    Assume,
    Break,
    Continue,
    Else,
    False,
    For,
    If,
    Implies,
    In,
    Let,
    Match,
    Not,
    Or,
    Return,
    True,
    Var,
    While,

    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Comma,
    Semicolon,
    Colon,
    Dot,
    DotDot,
    DotDotEqual,
    Question,
    At,
    Arrow,
    FatArrow,
    Pipe,
    PipePipe,
    Plus,
    Minus,
    Star,
    Slash,
    Percent,
    Assign,
    PlusAssign,
    MinusAssign,
    StarAssign,
    SlashAssign,
    PercentAssign,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,

    /// Text that is no token. The lexer has reported it.
    Invalid,
    End,
}

impl TokenKind {
    pub(crate) fn of_word(word: &[u8]) -> TokenKind {
        match word {
            b"and" => Self::And,
            b"assert" => Self::Assert,
            b"assume" => Self::Assume,
            b"break" => Self::Break,
            b"continue" => Self::Continue,
            b"else" => Self::Else,
            b"false" => Self::False,
            b"for" => Self::For,
            b"if" => Self::If,
            b"implies" => Self::Implies,
            b"in" => Self::In,
            b"let" => Self::Let,
            b"match" => Self::Match,
            b"not" => Self::Not,
            b"or" => Self::Or,
            b"return" => Self::Return,
            b"true" => Self::True,
            b"var" => Self::Var,
            b"while" => Self::While,
            _ => Self::Name,
        }
    }

    /// The punctuation that `rest` starts with, and its length.
    pub(crate) fn of_punctuation(rest: &[u8]) -> Option<(TokenKind, usize)> {
        Some(match rest {
            [b'(', ..] => (Self::OpenParen, 1),
            [b')', ..] => (Self::CloseParen, 1),
            [b'[', ..] => (Self::OpenBracket, 1),
            [b']', ..] => (Self::CloseBracket, 1),
            [b'{', ..] => (Self::OpenBrace, 1),
            [b'}', ..] => (Self::CloseBrace, 1),
            [b',', ..] => (Self::Comma, 1),
            [b';', ..] => (Self::Semicolon, 1),
            [b':', b':', ..] | [b'=' | b'!', b'=', b'=', ..] => return None,
            [b'*', b'*', ..] | [b'+', b'+', ..] | [b'<', b'<', ..] | [b'>', b'>', ..] => return None,
            [b':', ..] => (Self::Colon, 1),
            [b'.', b'.', b'=', ..] => (Self::DotDotEqual, 3),
            [b'.', b'.', ..] => (Self::DotDot, 2),
            [b'.', ..] => (Self::Dot, 1),
            [b'@', b'(', ..] => (Self::At, 1),
            [b'?', ..] => (Self::Question, 1),
            [b'|', b'|', ..] => (Self::PipePipe, 2),
            [b'|', ..] => (Self::Pipe, 1),
            [b'+', b'=', ..] => (Self::PlusAssign, 2),
            [b'+', ..] => (Self::Plus, 1),
            [b'-', b'>', ..] => (Self::Arrow, 2),
            [b'-', b'=', ..] => (Self::MinusAssign, 2),
            [b'-', ..] => (Self::Minus, 1),
            [b'*', b'=', ..] => (Self::StarAssign, 2),
            [b'*', ..] => (Self::Star, 1),
            [b'/', b'=', ..] => (Self::SlashAssign, 2),
            [b'/', ..] => (Self::Slash, 1),
            [b'%', b'=', ..] => (Self::PercentAssign, 2),
            [b'%', ..] => (Self::Percent, 1),
            [b'=', b'=', ..] => (Self::Equal, 2),
            [b'=', b'>', ..] => (Self::FatArrow, 2),
            [b'=', ..] => (Self::Assign, 1),
            [b'!', b'=', ..] => (Self::NotEqual, 2),
            [b'<', b'=', ..] => (Self::LessEqual, 2),
            [b'<', ..] => (Self::Less, 1),
            [b'>', b'=', ..] => (Self::GreaterEqual, 2),
            [b'>', ..] => (Self::Greater, 1),
            _ => return None,
        })
    }

    pub fn is_keyword(self) -> bool {
        (Self::And as u8..=Self::While as u8).contains(&(self as u8))
    }
}
