<?xml version="1.0" encoding="UTF-8"?>
<!-- Binary characters: a calibrated Yule prior and a relaxed clock with continuous quantiles. -->
<!--
  When did the primates diverge, by transversions alone? The answer is rootHeight, in millions of years. The
  calibration shows the markup, and is no review of the fossil record.

  The data are the first 450 sites of mitochondrial DNA from 10 primates, with 0 for a purine and 1 for a pyrimidine.
  Source: Hayasaka, Gojobori and Horai (1988), Molecular phylogeny and evolution of primate mitochondrial DNA,
  Molecular Biology and Evolution 5:626, as aligned in BEAST's example data.
-->
<beast version="1.10.4">

  <taxa id="taxa">
    <taxon id="Tarsius_syrichta"/>
    <taxon id="Lemur_catta"/>
    <taxon id="Homo_sapiens"/>
    <taxon id="Pan"/>
    <taxon id="Gorilla"/>
    <taxon id="Pongo"/>
    <taxon id="Hylobates"/>
    <taxon id="Macaca_fuscata"/>
    <taxon id="M_sylvanus"/>
    <taxon id="Saimiri_sciureus"/>
  </taxa>
  <taxa id="Hominidae">
    <taxon idref="Homo_sapiens"/>
    <taxon idref="Pan"/>
    <taxon idref="Gorilla"/>
    <taxon idref="Pongo"/>
  </taxa>

  <alignment id="alignment" dataType="binary">
    <sequence>
      <taxon idref="Tarsius_syrichta"/>
      000111101100001101101111101001101110100111101111111111011011110111001000101000110100010001110100110001001001011001110100111110001111011011111101001001010010011111101100111001100111001111111111001001100111001100100011011101001001001001011111010011010111001101101111001000111100101111101101101111010111111010101011001101001110010000000010101010110101100100101101011111111101110000000101011001001101010111011111111001111011011101100111100001001101000001
    </sequence>
    <sequence>
      <taxon idref="Lemur_catta"/>
      000111101000001001101111001001101010100111101011011101011011110111001100111100110100010001110100110101001011011001010000001110001101111111111101001101110010011011101100111001100111001111011101111101100111001100100011011101101101001011111111010011000101101001101111001000111000101011101101101111110111111110101011001101101010010000000011101010110111010100111000111011111101010000000101111101011101010101011111111111111011101111000111100001101111000011
    </sequence>
    <sequence>
      <taxon idref="Homo_sapiens"/>
      000111101100101001101111101001101110100011101011111011011011110111001000111000110100010101110100110101101001111111110000011110001111011111011001001111110010011111001000111101100111101111011111101101100111011000000011111101011001001101011111110011000101101111111011101000011100101011001101001111010111111110101011101101001010010000111011101110110101100100101000011111011101010000000101111101011101010111011111101111111111011111100111100101101101100011
    </sequence>
    <sequence>
      <taxon idref="Pan"/>
      000111101100101001101111101001101110100011101011111011011011110111001000111000110100010101110100110101101001111111110000011110001111011111011001001111110010011111001000111101100111101111011111101101100111111000000011111101011001001111011111110011000101101111111011101000011100101011001101001111010111111110101011101101001010010000111011101110110101100100101000011111011101010000000101111101011111010111011111101111111111011111100111100101101101100011
    </sequence>
    <sequence>
      <taxon idref="Gorilla"/>
      000111101100101001101111101001101110100011101011011011011011110111001000111000110100010001110100110101101001111111110000011110001111011111011001001111110010011111001000111101100111101111011111101101100111011000000011111101011001001101011111110011000101101111111011101000011100101011001101001111010111111110101011101101001010010000111011101010110101101100101000011111011101010000000101111101011101010111011111101111111111011111100111100101101101100011
    </sequence>
    <sequence>
      <taxon idref="Pongo"/>
      000111101100101001101111101001101110100011101011111111011011110111001000111000110100010001110100110101101001111111110000111110001111011111111001001111110010011111001000111101100111101111011011101101100111111000000011111101011001001101011111110011100101101101111011001000011100101011001101001111010111111110101011101101001010010000101011101010110101100100101000011111111101010100000101111101011101010111011111101111111111011111100111100101101101100011
    </sequence>
    <sequence>
      <taxon idref="Hylobates"/>
      000111101000101001101111101001101110100011001111111111011011110111101000111000110100010001110100110101101001111011110000011110001111011111011001001111110010011101001000111101100111101111011111101101100111111000100011111101011001001111111111110001000101101101101011101100011100101011001101001111010111111110101011101101001010010000101011101010110101100000101000011111011101010000000101011001011101010111111111111111111111001111100111100101101101100111
    </sequence>
    <sequence>
      <taxon idref="Macaca_fuscata"/>
      000111111100101001101111101001101110100011101111111101010111110111001100111000110100010101110100110101101011011011110000011110001111011111011001001111110010011001001000111101100111101111011111101101100111011000100011111101001101001111011111110011110101101101101011001000011100101011001101001111110111111110101011101101001010010000001011101010110101001100101000011111111101010000000101011001011101010111101111001101111111011111100111100101101111000011
    </sequence>
    <sequence>
      <taxon idref="M_sylvanus"/>
      000111111100101001101111101001101110100011101111111101010111110111001100111000110100010101110100110101101011011011110000011110001111011111011001001111110010011101001000111101100111101111011111101101100111011000100011111101001101001111011111110011110101101101101011001000011000101011001101001111110111111110101011101101001010010000001011101010110101001100101000011011111101010000000101011001011101010111101111001101111111011111100111100101101111000011
    </sequence>
    <sequence>
      <taxon idref="Saimiri_sciureus"/>
      000111101100101001001111001001101110100011101111011101011011110111001000111000110100010001110100110001001001011101110000011110001011011111011101000111110010011111001000111101100111101111011101001101100111001000000011011101001101011111111111110011100111101101101011101000011100101011001101001011110111011110101010101111101010010000111011101010100101100100101000011001011101010000000101011001011101010101001011001111111111101111000111100001001101000011
    </sequence>
  </alignment>
  <patterns id="patterns" from="1" strip="false"><alignment idref="alignment"/></patterns>

  <!-- This population only makes the starting tree. -->
  <constantSize id="initial" units="years">
    <populationSize><parameter id="initial.popSize" value="10.0" lower="0.0"/></populationSize>
  </constantSize>
  <coalescentSimulator id="startingTree">
    <coalescentSimulator>
      <taxa idref="Hominidae"/>
      <constantSize idref="initial"/>
    </coalescentSimulator>
    <taxa idref="taxa"/>
    <constantSize idref="initial"/>
  </coalescentSimulator>
  <treeModel id="tree">
    <coalescentTree idref="startingTree"/>
    <rootHeight><parameter id="rootHeight"/></rootHeight>
    <nodeHeights internalNodes="true"><parameter id="heightsBelowRoot"/></nodeHeights>
    <nodeHeights internalNodes="true" rootNode="true"><parameter id="allHeights"/></nodeHeights>
  </treeModel>
  <treeLengthStatistic id="treeLength"><treeModel idref="tree"/></treeLengthStatistic>
  <tmrcaStatistic id="tmrca(Hominidae)"><mrca><taxa idref="Hominidae"/></mrca><treeModel idref="tree"/></tmrcaStatistic>
  <monophylyStatistic id="monophyly(Hominidae)"><mrca><taxa idref="Hominidae"/></mrca><treeModel idref="tree"/></monophylyStatistic>

  <yuleModel id="yule" units="years">
    <birthRate><parameter id="birthRate" value="0.03" lower="0.0"/></birthRate>
  </yuleModel>
  <!-- The correction makes the calibration the marginal prior of the clade's age. -->
  <speciationLikelihood id="speciation">
    <model><yuleModel idref="yule"/></model>
    <speciesTree><treeModel idref="tree"/></speciesTree>
    <calibration correction="exact">
      <point>
        <taxa idref="Hominidae"/>
        <normalDistributionModel><mean>16.0</mean><stdev>1.5</stdev></normalDistributionModel>
      </point>
    </calibration>
  </speciationLikelihood>

  <!-- Each branch's rate is a quantile of a lognormal distribution. -->
  <continuousBranchRates id="clock">
    <treeModel idref="tree"/>
    <distribution>
      <logNormalDistributionModel meanInRealSpace="true">
        <mean><parameter id="ucld.mean" value="0.0015" lower="0.0"/></mean>
        <stdev><parameter id="ucld.stdev" value="0.0003" lower="0.0"/></stdev>
      </logNormalDistributionModel>
    </distribution>
    <rateQuantiles><parameter id="quantiles" value="0.5" lower="0.0" upper="1.0"/></rateQuantiles>
  </continuousBranchRates>
  <rateStatistic id="meanRate" name="meanRate" mode="mean" internal="true" external="true">
    <treeModel idref="tree"/>
    <continuousBranchRates idref="clock"/>
  </rateStatistic>

  <binarySubstitutionModel id="binary">
    <frequencies>
      <frequencyModel dataType="binary">
        <frequencies><parameter id="frequencies" value="0.4 0.6"/></frequencies>
      </frequencyModel>
    </frequencies>
  </binarySubstitutionModel>
  <siteModel id="sites">
    <substitutionModel><binarySubstitutionModel idref="binary"/></substitutionModel>
  </siteModel>

  <treeDataLikelihood id="treeLikelihood" useAmbiguities="false">
    <partition>
      <patterns idref="patterns"/>
      <siteModel idref="sites"/>
    </partition>
    <treeModel idref="tree"/>
    <continuousBranchRates idref="clock"/>
  </treeDataLikelihood>

  <operators id="operators">
    <deltaExchange delta="0.05" weight="2"><parameter idref="frequencies"/></deltaExchange>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="ucld.mean"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="ucld.stdev"/></scaleOperator>
    <uniformOperator weight="15"><parameter idref="quantiles"/></uniformOperator>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="birthRate"/></scaleOperator>
    <upDownOperator scaleFactor="0.9" weight="8">
      <up><parameter idref="allHeights"/></up>
      <down><parameter idref="ucld.mean"/></down>
    </upDownOperator>
    <scaleOperator scaleFactor="0.75" weight="4"><parameter idref="rootHeight"/></scaleOperator>
    <uniformOperator weight="15"><parameter idref="heightsBelowRoot"/></uniformOperator>
    <subtreeLeap size="3.0" weight="20"><treeModel idref="tree"/></subtreeLeap>
  </operators>

  <mcmc id="mcmc" chainLength="200000" autoOptimize="true" operatorAnalysis="primates-binary.ops">
    <joint id="joint">
      <prior id="prior">
        <booleanLikelihood><monophylyStatistic idref="monophyly(Hominidae)"/></booleanLikelihood>
        <dirichletPrior alpha="1.0" sumsTo="1.0"><parameter idref="frequencies"/></dirichletPrior>
        <logNormalPrior mu="-6.5" sigma="0.5" offset="0.0"><parameter idref="ucld.mean"/></logNormalPrior>
        <logNormalPrior mu="-8.2" sigma="0.4" offset="0.0"><parameter idref="ucld.stdev"/></logNormalPrior>
        <logNormalPrior mu="-3.5" sigma="0.7" offset="0.0"><parameter idref="birthRate"/></logNormalPrior>
        <speciationLikelihood idref="speciation"/>
      </prior>
      <likelihood id="likelihood"><treeDataLikelihood idref="treeLikelihood"/></likelihood>
    </joint>
    <operators idref="operators"/>

    <log id="screenLog" logEvery="20000">
      <column label="Joint" dp="4" width="12"><joint idref="joint"/></column>
      <column label="rootHeight" sf="6" width="12"><parameter idref="rootHeight"/></column>
    </log>

    <log id="fileLog" logEvery="200" fileName="primates-binary.log">
      <joint idref="joint"/>
      <prior idref="prior"/>
      <likelihood idref="likelihood"/>
      <parameter idref="rootHeight"/>
      <treeLengthStatistic idref="treeLength"/>
      <tmrcaStatistic idref="tmrca(Hominidae)"/>
      <parameter idref="birthRate"/>
      <parameter idref="ucld.mean"/>
      <parameter idref="ucld.stdev"/>
      <rateStatistic idref="meanRate"/>
      <parameter idref="frequencies"/>
      <speciationLikelihood idref="speciation"/>
    </log>

    <logTree id="treeLog" logEvery="200" nexusFormat="true" fileName="primates-binary.trees" sortTranslationTable="true">
      <treeModel idref="tree"/>
      <trait name="rate" tag="rate"><continuousBranchRates idref="clock"/></trait>
      <joint idref="joint"/>
    </logTree>
  </mcmc>
</beast>
