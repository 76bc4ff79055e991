//! The tools that a page offers through WebMCP.

operations! {
    Read ListPageTools {} -> Vec<OfferedTool>;
    /// `args` is JSON text.
    Act CallPageTool { name: String, args: String } -> ToolAnswer;
}

values! {
    /// `schema` is JSON text, unless it was too long or there is none.
    pub struct OfferedTool { pub name: String, pub description: String, pub schema: String }

    /// A form that does not submit itself gives `FilledForm`.
    pub enum ToolAnswer { Returned(String), Threw(String), FilledForm }
}
