"""The page in stock Firefox, which Playwright cannot drive. This story uses real keys."""

from pathlib import Path

from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from support import full


def test_the_page_works_in_firefox(firefox, shop):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def expect(titles, is_open=False):
        script = """return [[...document.querySelectorAll("#list h3")].map((h) => h.textContent),
            document.getElementById("detail").open]"""
        Wait(firefox, timeout=20).until(
            lambda _: firefox.execute_script(script) == [titles, is_open], message=str(titles)
        )

    firefox.navigate(Path(shop.json("report")["path"]).as_uri())
    expect(["Cache", "Push", "Route in web/gone.py"])
    assert find("#list code.span").value_of_css_property("border-top-style") == "solid"
    assert find(".tile").rect["width"] > 50 and find("#bars .in-force").rect["height"] > 10
    find(".tile[data-folder='web/']").send_keys(Keys.ENTER)
    expect(["Cache", "Route in web/gone.py"])
    find("#clear").click()
    find("#words").send_keys("web/page.py")
    expect(["Cache"])
    find("#list .meta button").send_keys(Keys.ENTER)
    assert firefox.get_url().endswith(f"#words=web/page.py&open={full('c')}")
    firefox.refresh()
    expect(["Cache"], is_open=True)
    firefox.go_back()
    expect(["Cache"])
    find(".node.withdrawn").click()
    assert "No webhooks" in find("#detail").text
    find("#close").send_keys(Keys.ESCAPE)
    expect(["Cache"])
    assert firefox.get_url().endswith("#words=web/page.py")
