<testsuite name="shop.FeesTest" errors="0" failures="0" skipped="1" tests="1">
  <testcase classname="shop.FeesTest" name="later"><skipped /></testcase>
</testsuite>
