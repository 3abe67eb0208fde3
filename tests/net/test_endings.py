from pagetruth.net.endings import breaks_off, is_ended


def test_an_end_tag_counts_only_at_the_end_of_the_markup():
    assert is_ended("<p>Hi</BODY>\n<!-- 3 ms --><script>more(")
    assert not is_ended("<script>write('</html>")
    assert not is_ended("<iframe srcdoc='</html>'></iframe><p>Hi")
    assert not breaks_off("<div>Hi</body></html> 3 ms")
    assert not breaks_off("<p>1 < 2")
    assert breaks_off("<p>Hi <a hre")
