pub type Thunder<'a> = crate::nano::Nano<'a>;
pub fn shared_names(_: &str) -> Vec<String> { Vec::new() }
