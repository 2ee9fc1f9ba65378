<?xml version="1.0" encoding="utf-8"?>
<testsuites name="pytest tests">
  <testsuite name="pytest" errors="0" failures="1" skipped="0" tests="1" time="0.02">
    <testcase classname="test_fees" name="test_fee" time="0.001"><failure message="assert 5 == 0">def test_fee():</failure></testcase>
  </testsuite>
</testsuites>
