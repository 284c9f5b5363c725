<?xml version="1.0" standalone="yes"?>
<beast version="1.10.4">
  <taxa id="taxa">@TAXA@</taxa>
  <taxa id="pair"><taxon idref="a"/><taxon idref="b"/></taxa>
  <alignment id="alignment" dataType="nucleotide">@SEQUENCES@</alignment>
  <patterns id="patterns" from="1" strip="false"><alignment idref="alignment"/></patterns>
  <constantSize id="constant" units="years">
    <populationSize><parameter id="size" value="1.0" lower="0.0"/></populationSize>
  </constantSize>
  <exponentialGrowth id="exponential" units="years">
    <populationSize><parameter idref="size"/></populationSize>
    <growthRate><parameter id="growth" value="0.1"/></growthRate>
  </exponentialGrowth>
  <yuleModel id="births" units="years"><birthRate><parameter id="birth" value="1.0" lower="0.0"/></birthRate></yuleModel>
  <coalescentSimulator id="start"><taxa idref="taxa"/><constantSize idref="constant"/></coalescentSimulator>
  <treeModel id="tree">
    <coalescentTree idref="start"/>
    <rootHeight><parameter id="root"/></rootHeight>
    <nodeHeights internalNodes="true"><parameter id="heights"/></nodeHeights>
  </treeModel>
  <tmrcaStatistic id="tmrca"><mrca><taxa idref="pair"/></mrca><treeModel idref="tree"/></tmrcaStatistic>
  <monophylyStatistic id="monophyly"><mrca><taxa idref="pair"/></mrca><treeModel idref="tree"/></monophylyStatistic>
  <coalescentLikelihood id="coalescent">
    <model><constantSize idref="constant"/></model><populationTree><treeModel idref="tree"/></populationTree>
  </coalescentLikelihood>
  <coalescentLikelihood id="growing">
    <model><exponentialGrowth idref="exponential"/></model><populationTree><treeModel idref="tree"/></populationTree>
  </coalescentLikelihood>
  <speciationLikelihood id="yule">
    <model><yuleModel idref="births"/></model><speciesTree><treeModel idref="tree"/></speciesTree>
  </speciationLikelihood>
  <strictClockBranchRates id="strict"><rate><parameter id="rate" value="0.1" lower="0.0"/></rate></strictClockBranchRates>
  <discretizedBranchRates id="relaxed">
    <treeModel idref="tree"/>
    <distribution>
      <logNormalDistributionModel meanInRealSpace="true">
        <mean><parameter idref="rate"/></mean><stdev><parameter id="spread" value="0.3" lower="0.0"/></stdev>
      </logNormalDistributionModel>
    </distribution>
    <rateCategories><parameter id="categories"/></rateCategories>
  </discretizedBranchRates>
  <HKYModel id="f81">
    <frequencies>
      <frequencyModel dataType="nucleotide">
        <frequencies><parameter id="frequencies" value="0.25 0.25 0.25 0.25"/></frequencies>
      </frequencyModel>
    </frequencies>
    <kappa><parameter value="1.0"/></kappa>
  </HKYModel>
  <siteModel id="sites"><substitutionModel><HKYModel idref="f81"/></substitutionModel></siteModel>
  <treeLikelihood id="treeLikelihood">
    <patterns idref="patterns"/><treeModel idref="tree"/><siteModel idref="sites"/>@CLOCK@
  </treeLikelihood>
  <operators id="operators">
    <scaleOperator scaleFactor="0.5" weight="1"><parameter idref="root"/></scaleOperator>
    <uniformOperator weight="2"><parameter idref="heights"/></uniformOperator>
    <subtreeLeap size="1.0" weight="2"><treeModel idref="tree"/></subtreeLeap>
    <narrowExchange weight="1"><treeModel idref="tree"/></narrowExchange>
    @OPERATORS@
  </operators>
  <mcmc id="mcmc" chainLength="@LENGTH@">
    <joint id="joint">
      <prior id="prior">@PRIOR@ @CLOCK@</prior>
      <likelihood id="likelihood"><treeLikelihood idref="treeLikelihood"/></likelihood>
    </joint>
    <operators idref="operators"/>
    <log logEvery="50" fileName="out.log">
      <joint idref="joint"/>
      <parameter idref="size"/><parameter idref="growth"/><parameter idref="birth"/>
      <parameter idref="rate"/><parameter idref="spread"/><parameter idref="frequencies"/>
      <coalescentEventsStatistic><coalescentLikelihood idref="coalescent"/></coalescentEventsStatistic>
    </log>
  </mcmc>
  @BLOCKS@
</beast>
