"""A pattern that parses and can never match is named, with the fix. Real code is left alone."""

import pytest

from lore.syntax.patterns import why_dead


@pytest.mark.parametrize(
    ("pattern", "languages", "fix"),
    [
        ("console.log($msg)", "typescript", "`console.log($MSG)`"),
        ("console.log($msg)", "typescript php bash yaml json", "`console.log($MSG)`"),
        ("print($Msg)", "python bash", "`print($MSG)`"),
        ("$obj.save($a, $b)", "python", "`$OBJ.save($A, $B)`"),
        ("$x as any", "typescript", "`$X as any`"),
        ("fetch($$$args)", "javascript", "`fetch($$$ARGS)`"),
        ("var_dump($$$args)", "php", "`var_dump($$$ARGS)`"),
        ("fetch($$)", "javascript", "`fetch($$$)`"),
        ("fetch($$$$)", "javascript", "`fetch($$$)`"),
        ("exec($A, ...)", "python", "`exec($A, $$$)`"),
        ("get$NAME($$$)", "python", "--forbid-text"),
        ('fetch("http://$HOST")', "typescript", "--forbid-text"),
    ],
)
def test_a_dead_pattern_gets_its_fix(pattern, languages, fix):
    assert fix in why_dead(pattern, languages.split())


ALIVE = {
    "python": ["print($$$)", "shell=True", "except: $$$", "f($$$, a=1, $$$)", 'print("$5, ...")'],
    "typescript": [
        *("$A as any", 'import $$$ from "moment"', "$($$$)", "$.ajax($$$)", "$scope.$apply($$$)"),
        *("this.$emit($$$)", "page.$$($$$)", "f(...$A)", "f({$$$, a: 1, $$$})", "enum $A { $$$ }"),
    ],
    "go": ['"io/ioutil"', "func init() { $$$ }", "go func() { $$$ }()", "append($A, $B...)"],
    "rust": ["$A.unwrap()", "dbg!($$$)", "unsafe { $$$ }"],
    "java": ["@Autowired", "new Date()", "catch (Exception $E) { $$$ }"],
    "php": ["$this->db->query($$$)", "eval($code)"],
    "ruby": ["$stdout.puts($$$)", "binding.pry"],
    "bash": ["eval $cmd", "rm -rf $$$"],
    "lua": ["print(...)"],
}


@pytest.mark.parametrize("language", ALIVE)
def test_a_working_pattern_is_not_called_dead(language):
    assert [said for each in ALIVE[language] if (said := why_dead(each, [language]))] == []
