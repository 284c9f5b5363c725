<?xml version="1.0" encoding="UTF-8"?>
<!-- Amino acids: the WAG matrix with gamma rates, and expansion growth. -->
<!--
  How fast does the protein change? The column clock.rate is in replacements per residue and year.

  The data are the envelope proteins of 10 dengue-4 viruses, of 495 residues, translated from the genes. Source:
  Lanciotti, Gubler and Trent (1997), Molecular evolution and phylogeny of dengue-4 viruses, Journal of General
  Virology 78:2279, as aligned in BEAST's example data.
-->
<beast version="1.10.4">

  <taxa id="taxa">
    <taxon id="D4Brazi82"><date value="1982" direction="forwards" units="years"/></taxon>
    <taxon id="D4ElSal94"><date value="1994" direction="forwards" units="years"/></taxon>
    <taxon id="D4Indon76"><date value="1976" direction="forwards" units="years"/></taxon>
    <taxon id="D4Philip56"><date value="1956" direction="forwards" units="years"/></taxon>
    <taxon id="D4Philip64"><date value="1964" direction="forwards" units="years"/></taxon>
    <taxon id="D4Philip84"><date value="1984" direction="forwards" units="years"/></taxon>
    <taxon id="D4SLanka78"><date value="1978" direction="forwards" units="years"/></taxon>
    <taxon id="D4Tahiti79"><date value="1979" direction="forwards" units="years"/></taxon>
    <taxon id="D4Thai63"><date value="1963" direction="forwards" units="years"/></taxon>
    <taxon id="D4Thai84"><date value="1984" direction="forwards" units="years"/></taxon>
  </taxa>

  <alignment id="alignment" dataType="amino acid">
    <sequence>
      <taxon idref="D4Brazi82"/>
      MRCVGVGNRDFVEGVSGGAWVDLVLEHGGCVTTMAQGKPTLDFELTKTTAKEVALLRTYCIEASISNITTATRCPTQGEPYLKEEQDQQYICRRDVVDRGWGNGCGLFGKGGVVTCAKFSCSGKITGNLVQIENLEYTVVVTVHNGDTHAVGNDTSNHGVTAMITPRSPSVEVKLPDYGELTLDCEPRSGIDFNEMILMKMKKKTWLVHKQWFLDLPLPWTAGADTSEVHWNYKERMVTFKVPHAKRQDVTVLGSQEGAMHSALAGATEVDSGDGNHMFAGHLKCKVRMEKLRIKGMSYTMCSGKFSIDKEMAETQHGTTVVKVKYEGAGAPCKVPIEIRDVNKEKVVGRIISSTPLAENTNSVTNIELEPPFGDSYIVIGVGNSALTLHWFRKGSSIGKMFESTYRGAKRMAILGETAWDFGSVGGLFTSLGKAVHQVFGSVYTTMFGGVSWMIRILIGFLVLWIGTNSRNTSMAMTCIAVGGITLFLGFTVQA
    </sequence>
    <sequence>
      <taxon idref="D4ElSal94"/>
      MRCVGVGNRDFVEGVSGGAWVDLVLEHGGCVTTIAQGKPTLDFELTKTTAKEVALLRTYCIEASISNITTATRCPTQGEPYLKEEQDQQYICRRDVVDRGWGNGCGLLGKGGVVTCAKFSCSGKITGNLVQIENLEYTVVVTVHNGDTHAVGNDTSNHGVTATITPRSPSVEVKLPDYGELTLDCEPRSGIDFNEMILMKMKKKTWLVHKQWFLDLPLPWTAGADTSEVHWNYKERMVTFKVPHAKRQDVTVLGSQEGAMHSALAGATEVDSGDGNHMFAGHLKCKVRMEKLRIKGMSYTMCSGKFSIDKEMAETQHGTTVVKVKYEGAGAPCKVPIEIRDVNKEKVVGRIISSTPLAENTNSVTNIELEPPFGDSYIVIGVGNSALTLHWFRKGSSIGKMFESTYRGAKRMAILGETAWDFGSVGGLFTSLGKAVHQVFGSVYTTMFGGVSWMIRILIGFLVLWIGTNSRNTSMAMTCIAVGGITLFLGFTAQA
    </sequence>
    <sequence>
      <taxon idref="D4Indon76"/>
      MRCVGVGNRDFVEGVSGGAWVDLVLEHGGCVTTMAQGKPTLDFELTKTTAKEVALLRTYCIEASISNITTATRCPTQGEPYLKEEQDQQYICRRDVVDRGWGNGCGLFGKGGVVTCAKFSCSGKITGNLVQIENLEYTVVVTVHNGDTHAVGNDTSNHGVTATITPRSPSVEVKLPDYGELTLDCEPRSGIDFNEMILMKMKKKTWLVHKQWFLDLPLPWTAGADTSEVHWNYKERMVTFKVPHAKRQDVTVLGSQEGAMHSALAGATEVDSGDGNHMFAGHLKCKVRMEKLRIKGMSYTMCPGKFSIDKEMAETQHGTTVVKVKYEGAGAPCKVPIEIRDVNKEKVVGRIISSTPLAENTNSATNIELEPPFGDSYIVIGVGNSALTLHWFRKGSSIGKMFESTYRGAKRMAILGETAWDFGSVGGLLTSLGKAVHQVFGSVYTTMFGGVSWMIRILIGFLVLWIGTNSRNTSMAMTCIAVGGITLFLGFTVQA
    </sequence>
    <sequence>
      <taxon idref="D4Philip56"/>
      MRCVGVGNRDFVEGVSGGAWVDLVLEHGGCVTTMAQGKPTLDFELIKTTAKEVALLRTYCIEASISNITTATRCPTQGEPYLKEEQDQQYICRRDVVDRGWGNGCGLLGKGGVVTCAKFSCSGKITGNLVQIENLEYTVVVTVHNGDTHAVGNDISNHGVTATITPRSPSVEVKLPDYGELTLDCEPRSGIDFNEMILMKMKKKTWLVHKQWFLDLPLPWAAGADTSEVHWNYKERMVTFKVPHAKRQDVTVLGSQEGAMHSALTGATEVDSGDGNHMYAGHLKCKVRMEKLRIKGMSYTMCSGKFSIDKEMAETQHGTTVVKVKYEGAGAPCKVPIEIRDVNKEKVVGRIISSTPLAEYTNSVTNIELEPPFGDSYIVIGVGDSALTLHWFRKGSSIGKMFESTYRGAKRMAILGETAWDFGSVGGLLTSLGKAVHQVFGSVYTTMFGGVSWMVRILIGFLVLWIGTNSRNTSMAMTCIAVGGITLFLGFTVHA
    </sequence>
    <sequence>
      <taxon idref="D4Philip64"/>
      MRCVGVGNRDFVEGVSGGAWVDLVLEHGGCVTTMAQGKPTLDFELIKTTAKEVALLRTYCIEASISNITTATRCPTQGEPYLKEEQDQQYICRRDVVDRGWGNGCGLFGKGGVVTCAKFSCSGKITGNLVQIENLEYTVVVTVHNGDTHAVGNDTSNHGVTATITPRSPSVEVKLPDYGELTLDCEPRSGIDFNEMILMKMKKKTWLVHKQWFLDLPLPWAAGADTSEVHWNYKERMVTFKVPHAKRQDVTVLGSQEGAMHSALTGATEVDSGDGNHMFAGHLKCKVRMEKLRIKGMSYTMCSGKFSIDKEMAETQHGTTVVKVKYEGAGAPCKVPIEIRDVNKEKVVGRIISSTPLAENTNSVTNIELEPPFGDSYIVIGVGDSALTLHWFRKGSSIGKMFESTYRGAKRMAILGETAWDFGSVGGLLTSLGKAVHQVFGSVYTTMFGGVSWMVRILIGFLVLWIGTNSRNTSMAMTCIAVGGITLFLGFTVHA
    </sequence>
    <sequence>
      <taxon idref="D4Philip84"/>
      MRCVGVGNRDFVEGVSGGAWVDLVLEHGGCVTTMAQGKPTLDFELIKTTAKEVALLRTYCIEASISNITTATRCPTQGEPYLKEEQDQQYICRRDVVDRGWGNGCGLFGKGGVVTCAKFSCSGKITGNLVQIENLEYTVVVTVHNGDTHAVGNDTSNHGVTATITPRSPSVEVKLPDYGELTLDCEPRSGIDFNEMILMKMKKKTWLVHKQWFLDLPLPWAAGADTSEVHWNYKERMVTFKVPHAKRQDVTVLGSQEGAMHSALTGATEVDSGDGNHMFAGHLKCKVRMEKLRIKGMSYTMCSGKFSIDKEMAETQHGTTVVKVKYEGAGAPCKVPIEIRDVNREKVVGRVISSTPLAENTNSVTNIELEPPFGDSYIVIGVGDSALTLHWFRKGSSIGKMFESTYRGAKRMAILGETAWDFGSVGGLLTSLGKAVHQVFGSVYTTMFGGVSWMVRILIGFLVLWIGTNSRNTSMAMTCIAVGGITLFMGFTVHA
    </sequence>
    <sequence>
      <taxon idref="D4SLanka78"/>
      MRCVGVGNRDFVEGVSGGAWVDLVLEHGGCVTTMAQGKPTLDFELIKTTAKEVALLRTYCIEASISNITTATRCPTQGEPCLKEEQDQQYICRRDVVDRGWGNGCGLLGKGGVVTCAKFSCSGKITGNLVRIENLEYTVVVTVHNGDTHAVGNDTSNHGVTATITPRSPSVEVKLPDYGELTLDCEPRSGIDFNEMILMEMRKKTWLVHKQWFLDLPLPWTAGADTSEVHWNHKERMVTFKVPHAKRQDVTVLGSQEGAMHSALTGATEVDSGDGNHMFAGHLKCKVRMEKLRIKGMSYTMCSGKFSIDKEMAETQHGTTVVKVKYEGAGAPCKVPIEIRDVNKEKVVGRIISSTPFAENTNSVTNIELEPPFGDSYIVIGVGNSALTLHWFRKGSSIGKMFESTYRGAKRMAILGETAWDFGSVGGLLTSLGKAVHQVFGSVYTTMFGGVSWMVRILIGFLVLWIGTNSRNTSMAMSCIAVGGITLFLGFTVHA
    </sequence>
    <sequence>
      <taxon idref="D4Tahiti79"/>
      MRCVGVGNRDFVEGVSGGAWVDLVLEHGGCVTTMAQGKPTLDFELTKTTAKEVALLRTYCIEASISNITTATRCPTQGEPYLKEEQDQQYICRRDVVDRGWGNGCGLFGKGGVVTCAKFSCSGKITGNLVQIENLEYTVVVTVHNGDTHAVGNDTSNHGVTATITPRSPSVEVKLPDYGELTLDCEPRSGIDFNEMILMKMRKKTWLVHKQWFLDLPLPWTAGADTSEVHWNYKERMVTFKVPHAKRQDVTVLGSQEGAMHSALAGATEVDSGDGNHMFAGHLKCKVRMEKLRIKGMSYTMCSGKFSIDKEMAETQHGTTVVKVKYEGAGAPCKVPIEIRDVNKEKVVGRIISSTPLAENTNSVTNIELEPPFGDSYIVIGVGNSALTLHWFRKGSSIGKMFESTYRGAKRMAILGETAWDFGSVGGLFTSLGKAVHQVFGSVYTTMFGGVSWMIRILIGFLVLWIGTNSRNTSMAMTCIAVGGITLFLGFTVQA
    </sequence>
    <sequence>
      <taxon idref="D4Thai63"/>
      MRCVGVGNRDFVEGVSGGAWVDLVLEHGGCVTTMAQGKPTLDFELIKTTAKEVALLRTYCIEASISNITTATRCPTQGEPYLKEEQDQQYICRRDVVDRGWGNGCGLLGKGGVVTCAKFSCSGKITGNLVRIENLEYTVVVTVHNGDTHAVGNDISNHGVTATITPRSPSVEVKLPDYGELTLDCEPRSGIDFNEMILMEMRKKTWLVHKQWFLDLPLPWTAGADTAEVHWNYKERMVTFKVPHAKRQDVTVLGSQEGAMHSALTGATEVDSGDGNHMFAGHLKCKVRMEKLRIKGMSYTMCSGKFSIDKEMAETQHGTTVVKVKYEGAEAPCKIPIEIRDVNKEKVVGRIISSTPLAENTNSVTNIELEPPFGDSYIVIGVGDSALTLHWFRKGSSIGKMFESTYRGAKRMAILGETAWDFGSVGGLSTSLGKAVHQVFGSVYTTMFGGVSWMVRILIGLLVLWIGTNSRNTSMAMTCIAVGGITLFLGFTAHA
    </sequence>
    <sequence>
      <taxon idref="D4Thai84"/>
      MRCVGVGNRDFVEGVSGGAWVDLVLEHGGCVTTMAQGKPTLDFELIKTTAKEVALLRTYCIEASISNITTATRCPTQGEPYLKEEQDQQYICRRDVVDRGWGNGCGLFGKGGVVTCAKFSCSGKITGNLVQIENLEYTVVVTVHNGDTHAVGNDTSNHGVTATITPRSPSVEVKLPDYGELTLDCEPRSGIDFNEMILMKMKKKTWLVHKQWFLDLPLPWTAGADTSEVHWNHKERMVTFKVPHAKRQDVTVLGSQEGAMHSALAGATEVDSGDGNHMFAGHLKCKVRMEKLRIKGMSYTMCSGKFSIDKEMAETQHGTTVVKVKYEGTGAPCKVPIEIRDVNKEKVVGRIISSTPLAENTNSVTNIELEPPFGDSYIVIGVGDSALTLHWFRKGSSIGKMFESTYRGAKRMAILGETAWDFGSVGGLLTSLGKAVHQVFGSVYTTMFGGVSWMVRILIGFLVLWIGTNSRNTSMAMSCIAVGGITLFLGFTVHA
    </sequence>
  </alignment>
  <patterns id="patterns" from="1" strip="false"><alignment idref="alignment"/></patterns>

  <!-- The population grew exponentially out of a constant one, which was a share of today's. -->
  <expansion id="expansion" units="years">
    <populationSize><parameter id="popSize" value="60.0" lower="0.0"/></populationSize>
    <growthRate><parameter id="growthRate" value="0.05" lower="0.0"/></growthRate>
    <ancestralPopulationProportion>
      <parameter id="ancestralProportion" value="0.3" lower="0.0" upper="1.0"/>
    </ancestralPopulationProportion>
  </expansion>

  <!-- This population only makes the starting tree. -->
  <constantSize id="initial" units="years">
    <populationSize><parameter id="initial.popSize" value="30.0" lower="0.0"/></populationSize>
  </constantSize>
  <coalescentSimulator id="startingTree">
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
  <coalescentLikelihood id="coalescent">
    <model><expansion idref="expansion"/></model>
    <populationTree><treeModel idref="tree"/></populationTree>
  </coalescentLikelihood>

  <strictClockBranchRates id="clock">
    <rate><parameter id="clock.rate" value="0.0004" lower="0.0"/></rate>
  </strictClockBranchRates>

  <aminoAcidModel id="wag" type="WAG"/>
  <siteModel id="sites">
    <substitutionModel><aminoAcidModel idref="wag"/></substitutionModel>
    <gammaShape gammaCategories="4"><parameter id="alpha" value="0.5" lower="0.0"/></gammaShape>
  </siteModel>

  <treeDataLikelihood id="treeLikelihood" useAmbiguities="false">
    <partition>
      <patterns idref="patterns"/>
      <siteModel idref="sites"/>
    </partition>
    <treeModel idref="tree"/>
    <strictClockBranchRates idref="clock"/>
  </treeDataLikelihood>

  <operators id="operators">
    <scaleOperator scaleFactor="0.75" weight="2"><parameter idref="alpha"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="2"><parameter idref="clock.rate"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="5"><parameter idref="popSize"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="growthRate"/></scaleOperator>
    <uniformOperator weight="3"><parameter idref="ancestralProportion"/></uniformOperator>
    <upDownOperator scaleFactor="0.9" weight="8">
      <up><parameter idref="allHeights"/></up>
      <down><parameter idref="clock.rate"/></down>
    </upDownOperator>
    <scaleOperator scaleFactor="0.75" weight="4"><parameter idref="rootHeight"/></scaleOperator>
    <uniformOperator weight="15"><parameter idref="heightsBelowRoot"/></uniformOperator>
    <subtreeLeap size="3.0" weight="20"><treeModel idref="tree"/></subtreeLeap>
  </operators>

  <mcmc id="mcmc" chainLength="50000" autoOptimize="true" operatorAnalysis="dengue-protein.ops">
    <joint id="joint">
      <prior id="prior">
        <logNormalPrior mu="-0.5" sigma="0.5" offset="0.0"><parameter idref="alpha"/></logNormalPrior>
        <logNormalPrior mu="-7.8" sigma="0.3" offset="0.0"><parameter idref="clock.rate"/></logNormalPrior>
        <logNormalPrior mu="4.0" sigma="0.6" offset="0.0"><parameter idref="popSize"/></logNormalPrior>
        <logNormalPrior mu="-3.0" sigma="0.6" offset="0.0"><parameter idref="growthRate"/></logNormalPrior>
        <uniformPrior lower="0.0" upper="1.0"><parameter idref="ancestralProportion"/></uniformPrior>
        <coalescentLikelihood idref="coalescent"/>
      </prior>
      <likelihood id="likelihood"><treeDataLikelihood idref="treeLikelihood"/></likelihood>
    </joint>
    <operators idref="operators"/>

    <log id="screenLog" logEvery="5000">
      <column label="Joint" dp="4" width="12"><joint idref="joint"/></column>
      <column label="rootHeight" sf="6" width="12"><parameter idref="rootHeight"/></column>
    </log>

    <log id="fileLog" logEvery="50" fileName="dengue-protein.log">
      <joint idref="joint"/>
      <prior idref="prior"/>
      <likelihood idref="likelihood"/>
      <parameter idref="rootHeight"/>
      <treeLengthStatistic idref="treeLength"/>
      <parameter idref="popSize"/>
      <parameter idref="growthRate"/>
      <parameter idref="ancestralProportion"/>
      <parameter idref="clock.rate"/>
      <parameter idref="alpha"/>
      <coalescentLikelihood idref="coalescent"/>
    </log>

    <logTree id="treeLog" logEvery="50" nexusFormat="true" fileName="dengue-protein.trees" sortTranslationTable="true">
      <treeModel idref="tree"/>
      <trait name="rate" tag="rate"><strictClockBranchRates idref="clock"/></trait>
      <joint idref="joint"/>
    </logTree>
  </mcmc>
</beast>
