<Calib name="two">
  <pos Name="1" factor="1.5"/>
  <pos Name="2" factor="2"/>
</Calib>
