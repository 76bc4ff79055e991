//! Which tools and arguments an agent is told of. All of them can be called, but a listed one costs tokens on every turn.

use super::{Param, TOOLS, Tool};

const DEV_TOOLS: [&str; 3] = ["mock", "audit", "storage"];
const DEV_VIEWPORT_ARGUMENTS: [&str; 6] = ["network", "cpu", "timezone", "locale", "geolocation", "media"];

choice!(ToolSet { Default = "default", Dev = "dev" });

impl ToolSet {
    pub fn tools(self) -> impl Iterator<Item = &'static Tool> {
        TOOLS.iter().filter(move |tool| self == Self::Dev || !tool.is_dev())
    }

    pub fn params(self, tool: &'static Tool) -> impl Iterator<Item = &'static Param> {
        tool.params().filter(move |param| self == Self::Dev || !tool.is_dev_argument(param))
    }
}

impl Tool {
    pub fn is_dev(&self) -> bool {
        DEV_TOOLS.contains(&self.name)
    }

    pub fn is_dev_argument(&self, param: &Param) -> bool {
        self.name == "viewport" && DEV_VIEWPORT_ARGUMENTS.contains(&param.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_set_lacks_just_the_developers_tools_and_arguments() {
        assert_eq!(ToolSet::Dev.tools().count() - ToolSet::Default.tools().count(), DEV_TOOLS.len());
        let viewport = Tool::named("viewport").unwrap();
        let left_out = ToolSet::Dev.params(viewport).count() - ToolSet::Default.params(viewport).count();
        assert_eq!(left_out, DEV_VIEWPORT_ARGUMENTS.len());
    }
}
